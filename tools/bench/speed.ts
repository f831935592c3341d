import { program } from 'commander';
import {
  isOrdinarySource,
  pageNames,
  readPage,
  readSource,
  sampleRows,
  sourceNames,
  stableRandom,
} from '../corpus/corpus';
import { memory, restlessness, tenfold } from './speed/endurance';
import { coldStarts, loads } from './speed/loads';
import { mainThread } from './speed/main-thread';
import { startRig } from './speed/rig';
import { printTable } from './table';

const WARM_UP_PAGES = 10;
const PARAGRAPH = { min: 60, max: 400 };

program
  .description('Times saved pages in two browsers, with and without the built extension, and with no canary.')
  .argument('<corpus>')
  .option('--pages <count>', 'how many pages each measure takes', '100')
  .option('--only <measures...>', 'loads, cold, thread, tenfold, feed or memory')
  .parse();
const [corpus = ''] = program.args;
const { only, pages: count } = program.opts<{ only?: string[]; pages: string }>();

const all = pageNames(corpus)
  .sort((a, b) => stableRandom(a) - stableRandom(b))
  .map((name) => readPage(corpus, name));
const pages = all.slice(0, Number(count));
const harmless = sourceNames(corpus)
  .filter(isOrdinarySource)
  .flatMap((name) => readSource(corpus, name))
  .filter(({ label }) => label === 'benign');
const texts = [
  ...new Set(
    sampleRows(harmless, 3000).flatMap(({ text }) =>
      text.split('\n').filter(({ length }) => length >= PARAGRAPH.min && length <= PARAGRAPH.max),
    ),
  ),
];

const rig = await startRig();
for (const url of all.slice(-WARM_UP_PAGES).map(rig.host))
  await Promise.all([rig.bare.goto(url), rig.timeVerdict(url)]);
const measures = {
  loads: () => loads(rig, pages),
  thread: () => mainThread(rig, pages),
  tenfold: () => tenfold(rig, texts),
  feed: () => restlessness(rig, texts),
  cold: () => coldStarts(rig, all.slice(pages.length)),
  memory: () => memory(rig, all),
};
for (const [name, measure] of Object.entries(measures)) {
  if (!only || only.includes(name)) printTable([[name, 'Result'], ...(await measure())]);
}
await rig.close();
