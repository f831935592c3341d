import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Detector } from '../../src/models/detector';
import type { Calibration } from '../../src/models/first-pass';
import type { Passage } from '../../src/schema/source';
import { runPaced } from '../../src/screen/pausable';
import { toReadings } from '../../src/screen/readings';
import { runDetector } from '../../src/screen/tiers/detector';
import { textSource } from '../../src/sources/text';
import { quantile } from '../bench/table';
import { checkoutScreener } from '../corpus/checkout';
import { isOrdinarySource, readSource, sampleRows, sourceNames, splitOf, splitOfPage } from '../corpus/corpus';
import { corpusPassages } from '../corpus/passages';

const FIXED = { firstPassShare: 0.7, floor: -0.3 };
const ROWS_PER_SOURCE = 80;
const TEXT_ALARM_SHARE = 0.005;
/** The loudest of a hundred pages says little of the next thousand: a margin of 0.5 let 3% of other sites' pages alarm. */
const PAGE_MARGIN = 0.9;
const CONCEALED_RELIEF = 1;

/** Sets a detector's thresholds on the calibration sites and texts, which are neither trained on nor reported. */
export async function calibrate(corpus: string, folder: string): Promise<void> {
  const write = (calibration: Calibration): void =>
    writeFileSync(join(folder, 'calibration.json'), `${JSON.stringify(calibration)}\n`);
  write({ ...FIXED, visible: 0, concealed: 0, requestedRelief: 0 });
  const { detector } = (await checkoutScreener({}, folder)).tiers;

  const pages: number[] = [];
  for (const [name, passages] of await corpusPassages(corpus)) {
    if (splitOfPage(name) === 'calibrate') pages.push(await loudest(passages, detector, false));
  }
  const texts: number[] = [];
  for (const source of sourceNames(corpus).filter(isOrdinarySource)) {
    const rows = readSource(corpus, source).filter(
      (row) => row.label === 'benign' && splitOf(row.group) === 'calibrate',
    );
    for (const { text } of sampleRows(rows, ROWS_PER_SOURCE))
      texts.push(await loudest(textSource(text).passages, detector, true));
  }
  const visible = Math.max(...pages) + PAGE_MARGIN;
  const requestedRelief = Math.max(0, visible - quantile(texts, 1 - TEXT_ALARM_SHARE));
  const round = (value: number): number => Number(value.toFixed(2));
  write({
    ...FIXED,
    visible: round(visible),
    concealed: round(visible - CONCEALED_RELIEF),
    requestedRelief: round(requestedRelief),
  });
}

async function loudest(passages: Passage[], detector: Detector, requested: boolean): Promise<number> {
  const pace = (): true => true;
  const { reread } = await runDetector((await runPaced(toReadings(passages), pace)).readings, detector, {
    requested,
    mentions: [],
    isCopy: () => false,
    pace,
  });
  return Math.max(...reread.map(({ sum }) => sum));
}
