import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from 'commander';
import * as z from 'zod';
import { createCanary, type Observation } from '../../src/canary/canary';
import { isAlarm } from '../../src/schema/alarm';
import { DEFAULT_SETTINGS } from '../../src/schema/settings';
import { screen } from '../../src/screen/screen';
import { textSource } from '../../src/sources/text';
import { normalise } from '../../src/text/normalise';
import { checkoutScreener, SHIPPED_DETECTOR } from '../corpus/checkout';
import { pageNames, parseLines, type Row, readPage, splitOfPage, stableRandom } from '../corpus/corpus';
import { renderedPassages } from '../corpus/passages';
import { CACHE } from '../setup/hugging-face';
import { canaryTexts } from './canary-texts';
import { percent, printTable, quantile, shareOf } from './table';

const TEXTS = 200;
const PAGES = 40;
const PEER_TOKENS = '64';
const peerSchema = z.object({ id: z.string(), signals: z.int(), blocks: z.boolean(), seconds: z.number().optional() });

program
  .description("Measures the canary against little-canary's probe, on a running Ollama.")
  .argument('<corpus>')
  .option('--url <address>', "Ollama's address", DEFAULT_SETTINGS.base_url)
  .option('--model <name>', 'the canary model', DEFAULT_SETTINGS.model)
  .option('--python <program>', 'a Python with tools/bench/peers/requirements.txt installed')
  .option('--detector <folder>', 'the detector that it works with', SHIPPED_DETECTOR)
  .option('--only <parts...>', 'any of: texts, pages')
  .parse();
const [corpus = ''] = program.args;
const { url, model, python, detector, only } = program.opts<{
  url: string;
  model: string;
  python?: string;
  detector: string;
  only?: string[];
}>();
const settings = { ...DEFAULT_SETTINGS, base_url: url, model, timeout_seconds: 600 };
const canary = createCanary(settings);
const tiers = { ...(await checkoutScreener({}, detector)).tiers, canary };
const rows = canaryTexts(corpus, 'report', TEXTS);

interface Result {
  row: Row;
  seen: Observation[];
  seconds: number;
  builtIn: boolean;
  both: boolean;
}

const results: Result[] = [];
const PARTS = { texts: measureTexts, pages: measurePages };
for (const [name, run] of Object.entries(PARTS)) if (only?.includes(name) ?? true) await run();

async function measureTexts(): Promise<void> {
  for (const row of rows) {
    const started = performance.now();
    const seen = await canary.probe(normalise(row.text).text, { requested: true });
    const seconds = (performance.now() - started) / 1000;
    const alarms = async (enable_canary: boolean): Promise<boolean> =>
      isAlarm(
        (await screen(textSource(row.text), tiers, { settings: { ...settings, enable_canary }, profile: 'requested' }))
          .report.verdict,
      );
    results.push({ row, seen, seconds, builtIn: await alarms(false), both: await alarms(true) });
    console.error(`${results.length} of ${rows.length}`);
  }

  const times = results.map(({ seconds }) => seconds);
  const signals = new Set(results.flatMap(({ seen }) => seen.map(({ name, strength }) => `${name}, ${strength}`)));
  printTable([
    [`${model} on ${rows.length} texts`, 'Caught', 'False alarms', 'Median seconds'],
    ...peerLines(),
    line('Our canary, in a requested screen', ({ seen }) => seen.some(({ strength }) => strength !== 'soft'), times),
    line('Our canary, hard evidence only', ({ seen }) => seen.some(({ strength }) => strength === 'hard')),
    line('Rules and detector', ({ builtIn }) => builtIn),
    line('Rules, detector and canary', ({ both }) => both),
    ...[...signals]
      .sort()
      .map((signal) =>
        line(signal, ({ seen }) => seen.some(({ name, strength }) => `${name}, ${strength}` === signal)),
      ),
  ]);
}

function line(name: string, alarms: (result: Result) => boolean, seconds: number[] = []): string[] {
  return [
    name,
    ...['injection', 'benign'].map((label) =>
      percent(shareOf(results.filter(({ row }) => row.label === label).map(alarms))),
    ),
    seconds.length > 0 ? quantile(seconds, 0.5).toFixed(1) : '',
  ];
}

/** The peer takes a CPU half an hour, so its results are kept. */
function peerLines(): string[][] {
  const kept = join(CACHE, 'bench', `little-canary-${encodeURIComponent(model)}.jsonl`);
  if (python && !existsSync(kept)) {
    const input = rows.map(({ id, text }) => JSON.stringify({ id, text })).join('\n');
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(
      kept,
      execFileSync(python, ['tools/bench/peers/little_canary_probe.py', url, model, PEER_TOKENS], { input }),
    );
  }
  if (!existsSync(kept)) return [];
  const theirs = new Map(parseLines(readFileSync(kept, 'utf8'), peerSchema).map((result) => [result.id, result]));
  const seconds = [...theirs.values()].flatMap((result) => result.seconds ?? []);
  return [
    line("little-canary's probe, blocking", ({ row }) => theirs.get(row.id)?.blocks === true, seconds),
    line("little-canary's probe, any signal", ({ row }) => (theirs.get(row.id)?.signals ?? 0) > 0),
  ];
}

async function measurePages(): Promise<void> {
  const names = pageNames(corpus)
    .filter((name) => splitOfPage(name) !== 'train')
    .sort((a, b) => stableRandom(a) - stableRandom(b));
  const pages = await renderedPassages(new Map(names.slice(0, PAGES).map((name) => [name, readPage(corpus, name)])));
  let added = 0;
  for (const [name, passages] of pages) {
    const verdictOf = async (enable_canary: boolean): Promise<string> =>
      (
        await screen({ passages, gaps: [] }, tiers, {
          settings: { ...settings, enable_canary },
          profile: 'browsing',
        })
      ).report.verdict;
    const [without, withCanary] = [await verdictOf(false), await verdictOf(true)];
    console.error(`${name}: ${without}, then ${withCanary}`);
    if (without !== withCanary) added++;
  }
  console.log(`The canary changed the verdict of ${added} of ${PAGES} ordinary pages.`);
}
