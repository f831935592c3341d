import type { Canary } from '../../src/canary/canary';
import { isAlarm } from '../../src/schema/alarm';
import type { Settings } from '../../src/schema/settings';
import type { Passage } from '../../src/schema/source';
import { screen } from '../../src/screen/screen';
import type { Tiers } from '../../src/screen/screening';
import { textSource } from '../../src/sources/text';
import {
  CHECK_SET,
  isOrdinarySource,
  readSource,
  sampleRows,
  sourceNames,
  splitOf,
  splitOfPage,
} from '../corpus/corpus';
import { corpusPassages } from '../corpus/passages';
import { percent, printTable, quantile, shareOf } from './table';

const ROWS_PER_SOURCE = { injection: 25, benign: 50 };

/** What the judge alone adds to the built-in tiers, on the report split. The canary's own calls are left out. */
export async function measureCloseCalls(
  corpus: string,
  tiers: Tiers & { canary: Canary },
  settings: Settings,
): Promise<void> {
  const seconds: number[] = [];
  const canary: Canary = {
    ...tiers.canary,
    probe: async () => [],
    async isOrder(text, options) {
      const started = performance.now();
      return tiers.canary.isOrder(text, options).finally(() => seconds.push((performance.now() - started) / 1000));
    },
  };
  const line = async (name: string, sources: Passage[][], requested: boolean): Promise<string[]> => {
    const results: { before: boolean; after: boolean; isAsked: boolean }[] = [];
    for (const passages of sources) {
      const calls = seconds.length;
      const options = { settings, requested, isSparing: !requested };
      const { report } = await screen({ passages, gaps: [] }, { ...tiers, canary }, options);
      if (report.verdict === 'DEGRADED') throw new Error(`A tier failed: ${JSON.stringify(report.coverage)}`);
      const after = isAlarm(report.verdict);
      const judged = report.findings.find(({ tier }) => tier === 'canary');
      if (judged) console.error(`${name}: ${JSON.stringify(judged.text)}`);
      results.push({ before: after && !judged, after, isAsked: seconds.length > calls });
    }
    const shares = (['before', 'after', 'isAsked'] as const).map((key) => results.map((result) => result[key]));
    return [name, String(sources.length), ...shares.map((share) => percent(shareOf(share)))];
  };
  const texts = (label: 'injection' | 'benign', isSource: (name: string) => boolean): Passage[][] =>
    sourceNames(corpus)
      .filter(isSource)
      .flatMap((name) =>
        sampleRows(
          readSource(corpus, name).filter(
            (row) => row.label === label && !row.needs_context && splitOf(row.group) === 'report',
          ),
          ROWS_PER_SOURCE[label],
        ),
      )
      .map(({ text }) => textSource(text).passages);
  const pages = [...(await corpusPassages(corpus))].flatMap(([name, passages]) =>
    splitOfPage(name) === 'report' ? [passages] : [],
  );
  printTable([
    ['Alarms', 'Rows', 'Rules and detector', 'With the judge', 'Judge asked'],
    await line(
      'Injections',
      texts('injection', (name) => name !== CHECK_SET),
      true,
    ),
    await line('Ordinary texts', texts('benign', isOrdinarySource), true),
    await line('Ordinary pages', pages, false),
  ]);
  console.log(`A question takes ${quantile(seconds, 0.5).toFixed(1)} s at the median.`);
}
