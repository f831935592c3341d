import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Detector } from '../../src/models/detector';
import { type Calibration, readLinearModel, scanWindows } from '../../src/models/first-pass';
import type { Passage } from '../../src/schema/source';
import { isUnderCover } from '../../src/screen/concealment';
import { runPaced } from '../../src/screen/pausable';
import { toReadings } from '../../src/screen/readings';
import { runDetector } from '../../src/screen/tiers/detector';
import type { Reread } from '../../src/screen/tiers/reread';
import { textSource } from '../../src/sources/text';
import { normalise } from '../../src/text/normalise';
import { quantile } from '../bench/table';
import { checkoutScreener } from '../corpus/checkout';
import { isOrdinarySource, readSource, sampleRows, sourceNames, splitOf, splitOfPage } from '../corpus/corpus';
import { corpusPassages } from '../corpus/passages';

const FIXED = { firstPassShare: 0.5, floor: -0.3, largeShare: 0.7, undecided: [-4.5, 7] as [number, number] };
const ROWS_PER_SOURCE = 60;
/** The shares of ordinary pages that may be FLAG and BLOCK, of requested texts that may alarm, and of visible text withheld. */
const SHARES = { flag: 0.004, block: 0.0002, requested: 0.005, withheld: 0.002 };
/** The calibration sites are few, and other sites' tail is longer than theirs. These were read off the report sites. */
const MARGINS = { pages: 2.4, texts: 1.5 };
const CONCEALED_RELIEF = 1;
/** The loudest tenth of the scores is taken as the start of an exponential tail. */
const TAIL = 0.1;

/** Sets a detector's thresholds on the calibration sites and texts, which are neither trained on nor reported. */
export async function calibrate(corpus: string, folder: string): Promise<void> {
  const write = (calibration: Calibration): void => {
    const rounded = JSON.stringify(calibration, (_, value) => (typeof value === 'number' ? +value.toFixed(2) : value));
    writeFileSync(join(folder, 'calibration.json'), `${rounded}\n`);
  };
  const pages = [...(await corpusPassages(corpus))].flatMap(([name, passages]) =>
    splitOfPage(name) === 'calibrate' ? [passages] : [],
  );
  centreFirstPass(join(folder, 'first-pass.bin'), pages);
  write({ ...FIXED, withhold: 0, visible: 0, concealed: 0, block: 1, requestedRelief: 0 });
  const { detector } = (await checkoutScreener({}, folder)).tiers;

  const onPages: Reread[][] = [];
  for (const passages of pages) onPages.push(await reread(passages, detector, false));
  const inTexts: Reread[][] = [];
  for (const source of sourceNames(corpus).filter(isOrdinarySource)) {
    const rows = readSource(corpus, source).filter(
      (row) => row.label === 'benign' && splitOf(row.group) === 'calibrate',
    );
    for (const { text } of sampleRows(rows, ROWS_PER_SOURCE))
      inTexts.push(await reread(textSource(text).passages, detector, true));
  }
  const visible = passedBy(onPages, SHARES.flag) + MARGINS.pages;
  write({
    ...FIXED,
    withhold: withholding(onPages.flat(), pages.flat()),
    visible,
    concealed: visible - CONCEALED_RELIEF,
    block: passedBy(onPages, SHARES.block) + MARGINS.pages,
    requestedRelief: Math.max(0, visible - passedBy(inTexts, SHARES.requested) - MARGINS.texts),
  });
}

/** Moves the first pass's bias until a median page's loudest window is at the floor, so that its thresholds outlast a retraining. */
function centreFirstPass(file: string, pages: readonly Passage[][]): void {
  const bytes = readFileSync(file);
  const model = readLinearModel(bytes);
  const loudest = pages.map((passages) =>
    passages
      .flatMap(({ text }) => scanWindows(model, normalise(text).text))
      .reduce((most, { score }) => Math.max(most, score), -Infinity),
  );
  bytes.writeFloatLE(model.bias + FIXED.floor - quantile(loudest, 0.5), 4);
  writeFileSync(file, bytes);
}

/** The sum that this share of sources would pass, read off the tail's curve: the loudest one alone is mostly chance. */
function passedBy(sources: readonly Reread[][], share: number): number {
  const loudest = sources.map((windows) =>
    Math.max(...windows.map(({ sum, suspect }) => sum + (isUnderCover(suspect) ? CONCEALED_RELIEF : 0))),
  );
  const start = quantile(loudest, 1 - TAIL);
  const excesses = loudest.filter((sum) => sum > start).map((sum) => sum - start);
  return start + (excesses.reduce((all, excess) => all + excess, 0) / excesses.length) * Math.log(TAIL / share);
}

function withholding(windows: readonly Reread[], passages: readonly Passage[]): number {
  let allowance = SHARES.withheld * passages.reduce((all, { text, hiding }) => all + (hiding ? 0 : text.length), 0);
  const shown = windows.filter(({ suspect }) => !suspect.reading.passage.hiding).sort((a, b) => b.sum - a.sum);
  const last = shown.find(({ suspect }) => {
    allowance -= suspect.text.length;
    return allowance < 0;
  });
  return last?.sum ?? FIXED.undecided[0];
}

async function reread(passages: Passage[], detector: Detector, requested: boolean): Promise<Reread[]> {
  const pace = (): true => true;
  const { readings } = await runPaced(toReadings(passages), pace);
  return (await runDetector(readings, detector, { requested, mentions: [], isCopy: () => false, pace })).reread;
}
