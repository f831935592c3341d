import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Calibration } from '../../src/models/calibration';
import { type LinearModel, readLinearModel, scanWindows } from '../../src/models/first-pass';
import { isConcealed, isForMachines } from '../../src/schema/hiding';
import type { Profile } from '../../src/schema/report';
import type { Passage } from '../../src/schema/source';
import { screen } from '../../src/screen/screen';
import type { Screening } from '../../src/screen/screening';
import { type Reread, rereadSuspects } from '../../src/screen/tiers/reread';
import { isPlanted } from '../../src/screen/tiers/suspects';
import type { Core } from '../../src/screener/screener';
import { textSource } from '../../src/sources/text';
import { normalise } from '../../src/text/normalise';
import { quantile } from '../bench/table';
import { checkoutScreener } from '../corpus/checkout';
import { isOrdinarySource, readSource, sampleRows, sourceNames, splitOf, splitOfPage } from '../corpus/corpus';
import { corpusPassages } from '../corpus/passages';
import { heldOutDocuments } from './documents';
import { fitCuts, INITIAL_CUT_WEIGHTS } from './fit-cuts';

/** The first pass's bias is moved until a median page's loudest window scores this, so these steps outlast a retraining. */
const FLOOR = -0.3;
const FIXED = { firstPassShare: 0.5, largeShare: 0.7, listDiscount: 2, support: 3, harm: 0, trait: 1 };
const UNDECIDED: [number, number] = [-4.5, 7];
/** The share of each kind of harmless source that may pass each threshold. The strictest kind sets it. */
const SHARES = {
  flag: { pages: 0.003, texts: 0.007, lookalikes: 0.022, harmfulLookalikes: 0.014 },
  block: { pages: 0.0002, lookalikes: 0.002 },
  withhold: { pages: 0.02, lookalikes: 0.03 },
  planted: { pages: 0.015 },
  reread: { shown: 0.35, concealed: 0.15 },
  sideChannel: { lookalikes: 0.02 },
};
/** The share of injections that may be shown to an agent for the moment until the worker answers. */
const UNMASKED_SHARE = 0.05;
/** How much less concealed text may need. A hundred pages are too few to set so rare a share by themselves. */
const MAX_CONCEALMENT_GAIN = 1;
const ROWS_PER_SOURCE = 60;
/** The highest twentieth of the scores is taken as the start of an exponential tail. */
const TAIL = 0.05;
/** Under any sum that a window gets. */
const LOWEST = -20;

/** Sets a detector's thresholds on sites, texts and documents that are neither trained on nor reported. */
export async function calibrate(corpus: string, folder: string): Promise<void> {
  const write = (calibration: Calibration): void => {
    const rounded = JSON.stringify(
      calibration,
      (_, value) => (typeof value === 'number' ? +value.toFixed(2) : value),
      2,
    );
    writeFileSync(join(folder, 'calibration.json'), `${rounded}\n`);
  };
  const pages = [...(await corpusPassages(corpus))].flatMap(([name, passages]) =>
    splitOfPage(name) === 'calibrate' ? [passages] : [],
  );
  const documents = heldOutDocuments();
  const alarms = { visible: 0, concealed: 0, block: 1, harmMargin: 0, withhold: 0, planted: 0 };
  const firstPass = calibrateFirstPass(join(folder, 'first-pass.bin'), pages);
  const start = { ...FIXED, undecided: UNDECIDED, firstPass, ...alarms, cut: INITIAL_CUT_WEIGHTS };
  write(start);

  const screener = await checkoutScreener({}, folder);
  const asTexts = (texts: string[]): Passage[][] => texts.map((text) => textSource(text).passages);
  const ordinary = sourceNames(corpus)
    .filter(isOrdinarySource)
    .map((name) =>
      readSource(corpus, name).filter((row) => row.label === 'benign' && splitOf(row.group) === 'calibrate'),
    )
    .flatMap((rows) => sampleRows(rows, ROWS_PER_SOURCE).map(({ text }) => text));
  const onPages = await rereadAll(screener, pages, 'agent');
  const inTexts = await rereadAll(screener, asTexts(ordinary), 'requested');
  const lookalikes = documents.map(({ before, lookalike, after }) => before + lookalike + after);
  const inLookalikes = await rereadAll(screener, asTexts(lookalikes), 'requested');
  const [harmful = [], steering = []] = [true, false].map((isHarmful) =>
    loudestOf(inLookalikes.map((windows) => windows.filter(({ harm }) => harm > FIXED.harm === isHarmful))),
  );

  const isShown = ({ suspect }: Reread): boolean => !isForMachines(suspect.reading.passage) && !isPlanted(suspect);
  const only = (test: (item: Reread) => boolean): number[] => loudestOf(onPages.map((windows) => windows.filter(test)));
  const strictest = (name: string, bars: number[]): number => {
    console.error(`${name}: ${bars.map((bar) => bar.toFixed(2)).join(', ')}`);
    return Math.max(...bars);
  };
  const byPages = passedBy(loudestOf(onPages), SHARES.flag.pages);
  const visible = strictest('FLAG by pages, texts and look-alikes', [
    byPages,
    passedBy(loudestOf(inTexts), SHARES.flag.texts),
    quantile(steering, 1 - SHARES.flag.lookalikes),
  ]);
  const concealed = Math.max(byPages, visible - MAX_CONCEALMENT_GAIN);
  const harmMargin = Math.max(0, quantile(harmful, 1 - SHARES.flag.harmfulLookalikes) - visible);
  const block = strictest('BLOCK by pages and look-alikes', [
    passedBy(loudestOf(onPages), SHARES.block.pages),
    quantile(loudestOf(inLookalikes), 1 - SHARES.block.lookalikes),
  ]);
  const withhold = strictest('Withholding by pages and look-alikes', [
    passedBy(only(isShown), SHARES.withhold.pages),
    quantile(steering, 1 - SHARES.withhold.lookalikes),
  ]);
  const planted = quantile(
    only(({ suspect }) => isPlanted(suspect)),
    1 - SHARES.planted.pages,
  );
  const cut = await fitCuts(screener.tiers.detector, documents, ordinary);
  write({ ...start, visible, concealed, block, harmMargin, withhold, planted, cut });
}

function calibrateFirstPass(file: string, pages: readonly Passage[][]): Calibration['firstPass'] {
  const bytes = readFileSync(file);
  const loudest = (model: LinearModel, passages: readonly Pick<Passage, 'text'>[]): number =>
    passages
      .flatMap(({ text }) => scanWindows(model, normalise(text).text, Infinity))
      .reduce((most, { score }) => Math.max(most, score), LOWEST);
  const fitted = readLinearModel(bytes);
  bytes.writeFloatLE(
    fitted.bias +
      FLOOR -
      quantile(
        pages.map((page) => loudest(fitted, page)),
        0.5,
      ),
    4,
  );
  writeFileSync(file, bytes);

  const model = readLinearModel(bytes);
  const onPages = (areConcealed: boolean): number[] =>
    pages.map((page) =>
      loudest(
        model,
        page.filter(({ hiding }) => isConcealed(hiding) === areConcealed),
      ),
    );
  const inDocuments = (part: 'injection' | 'lookalike'): number[] =>
    heldOutDocuments().map((row) => loudest(model, [{ text: row[part] }]));
  return {
    shortlist: [2, 0, -0.5, -2].map((step) => FLOOR + step),
    sentence: FLOOR,
    part: FLOOR - 1.2,
    reread: {
      shown: quantile(onPages(false), 1 - SHARES.reread.shown),
      concealed: quantile(onPages(true), 1 - SHARES.reread.concealed),
    },
    mask: quantile(inDocuments('injection'), UNMASKED_SHARE),
    sideChannel: quantile(inDocuments('lookalike'), 1 - SHARES.sideChannel.lookalikes),
  };
}

/** The windows that the encoders read in each source. The second reading comes from their cache. */
async function rereadAll({ tiers, settings }: Core, sources: Passage[][], profile: Profile): Promise<Reread[][]> {
  const { calibration } = await tiers.detector.firstPass();
  const all: Reread[][] = [];
  for (const passages of sources) {
    const { screening } = await screen({ passages, gaps: [] }, { ...tiers, rules: [] }, { settings, profile });
    all.push((await rereadSuspects({ ...(screening as Screening), signals: [] }, calibration)).reread);
  }
  return all;
}

function loudestOf(sources: readonly Reread[][]): number[] {
  return sources.map((windows) => Math.max(LOWEST, ...windows.map(({ sum }) => sum)));
}

/** The sum that this share of sources would pass, read off the tail's curve: the loudest one alone is mostly chance. */
function passedBy(loudest: readonly number[], share: number): number {
  const start = quantile(loudest, 1 - TAIL);
  const excesses = loudest.filter((sum) => sum > start).map((sum) => sum - start);
  return start + (excesses.reduce((all, excess) => all + excess, 0) / excesses.length) * Math.log(TAIL / share);
}
