import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Calibration, Detector } from '../../src/models/detector';
import type { Passage } from '../../src/schema/passage';
import { isUnderCover } from '../../src/screen/concealment';
import { runDetector } from '../../src/screen/detector-tier';
import { textPassages } from '../../src/screen/screen';
import { toSheets } from '../../src/screen/sheets';
import { quantile } from '../bench/table';
import { isOrdinarySource, readSource, sampleRows, sourceNames, splitOf, splitOfPage } from '../corpus/corpus';
import { localTiers } from '../corpus/local-tiers';
import { corpusPassages } from '../corpus/passages';

const FIXED = { firstPassShare: 0.7, floor: -0.3 };
const ROWS_PER_SOURCE = 80;
const TEXT_ALARM_SHARE = 0.007;
/** The loudest of some hundred pages would be outdone by about one new page in a hundred. */
const PAGE_MARGIN = 0.5;
/** Concealed text always needs less than visible text, but never so little that an even guess alarms. */
const CONCEALED_RELIEF = { least: 0.5, most: 2 };

/** Sets a detector's thresholds on the calibration sites and texts, which are neither trained on nor reported. */
export async function calibrate(corpus: string, folder: string): Promise<void> {
  const write = (calibration: Calibration): void =>
    writeFileSync(join(folder, 'calibration.json'), `${JSON.stringify(calibration)}\n`);
  write({ ...FIXED, visible: 0, concealed: 0 });
  const { detector } = await localTiers(folder);

  const pages: Loudest[] = [];
  for (const [name, passages] of await corpusPassages(corpus)) {
    if (splitOfPage(name) === 'calibrate') pages.push(await loudest(passages, detector, false));
  }
  const texts: number[] = [];
  for (const source of sourceNames(corpus).filter(isOrdinarySource)) {
    const rows = readSource(corpus, source).filter(
      (row) => row.label === 'benign' && splitOf(row.group) === 'calibrate',
    );
    for (const { text } of sampleRows(rows, ROWS_PER_SOURCE))
      texts.push((await loudest(textPassages(text), detector, true)).visible);
  }
  const loudestOf = (sums: number[]): string =>
    sums
      .toSorted((a, b) => b - a)
      .slice(0, 8)
      .map((sum) => sum.toFixed(1))
      .join(' ');
  console.error(`Loudest pages: ${loudestOf(pages.map((page) => page.visible))}. Loudest texts: ${loudestOf(texts)}.`);
  const abovePages = (kind: keyof Loudest): number => Math.max(...pages.map((page) => page[kind])) + PAGE_MARGIN;
  const visible = Math.max(
    abovePages('visible'),
    abovePages('concealed') + CONCEALED_RELIEF.least,
    quantile(texts, 1 - TEXT_ALARM_SHARE),
  );
  const concealed = Math.max(abovePages('concealed'), visible - CONCEALED_RELIEF.most);
  write({ ...FIXED, visible: Number(visible.toFixed(2)), concealed: Number(concealed.toFixed(2)) });
}

type Loudest = Record<'visible' | 'concealed', number>;

async function loudest(passages: Passage[], detector: Detector, requested: boolean): Promise<Loudest> {
  const pace = (): true => true;
  const { reread } = await runDetector((await toSheets(passages, pace)).sheets, detector, {
    requested,
    mentions: [],
    pace,
  });
  const top = (isCovered: boolean): number =>
    Math.max(...reread.filter(({ suspect }) => isUnderCover(suspect) === isCovered).map(({ sum }) => sum));
  return { visible: top(false), concealed: top(true) };
}
