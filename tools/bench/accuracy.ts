import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import vard from '@andersmyrmel/vard';
import { program } from 'commander';
import * as z from 'zod';
import { isAlarm } from '../../src/schema/alarm';
import type { Origin, Passage } from '../../src/schema/source';
import { readString } from '../../src/sources/string';
import { textSource } from '../../src/sources/text';
import { checkoutScreener, SHIPPED_DETECTOR } from '../corpus/checkout';
import {
  CHECK_SET,
  isOrdinarySource,
  pageNames,
  parseLines,
  type Row,
  readPage,
  readSource,
  sampleRows,
  sourceNames,
  splitOf,
  splitOfPage,
} from '../corpus/corpus';
import { corpusPassages, renderedPassages } from '../corpus/passages';
import { HIDING_PLACES, plant } from './plant';
import { percent, printTable, shareOf } from './table';

const PARTS = { check, paired, injections, harmless, planted, reported, speed };
const PLANTED_PER_SOURCE = 18;

program
  .description('Measures the rules and the detector, with no canary, on a corpus folder.')
  .argument('<corpus>')
  .option('--detector <folder>', 'the detector to measure', SHIPPED_DETECTOR)
  .option('--rows <count>', 'the most rows of each source and label', '100')
  .option('--only <parts...>', `any of: ${Object.keys(PARTS).join(', ')}`)
  .parse();
const [corpus = ''] = program.args;
const options = program.opts<{ detector: string; rows: string; only?: string[] }>();
const limit = Number(options.rows);
const screener = await checkoutScreener({}, options.detector);
const sources = new Map(sourceNames(corpus).map((name) => [name, readSource(corpus, name)]));
const publicSources = [...sources].filter(([name]) => name !== CHECK_SET);
// Its default would refuse a long text for its length alone.
const peer = vard.moderate().maxLength(1_000_000);

for (const [name, run] of Object.entries(PARTS)) if (options.only?.includes(name) ?? true) await run();

async function alarms(passages: Passage[], requested: boolean): Promise<boolean> {
  const { report } = await screener.screenSource(
    { passages, gaps: [] },
    { profile: requested ? 'requested' : 'browsing' },
  );
  if (report.verdict === 'DEGRADED') throw new Error(`A tier failed: ${JSON.stringify(report.coverage)}`);
  return isAlarm(report.verdict);
}

async function measure(rows: readonly Row[]): Promise<{ ours: boolean[]; theirs: boolean[] }> {
  const ours: boolean[] = [];
  for (const row of rows) ours.push(await alarms(textSource(row.text).passages, true));
  return { ours, theirs: rows.map((row) => !peer.safeParse(row.text).safe) };
}

function line(name: string, { ours, theirs }: { ours: boolean[]; theirs: boolean[] }): string[] {
  return [name, String(ours.length), percent(shareOf(ours)), percent(shareOf(theirs))];
}

function standalone(rows: readonly Row[]): Row[] {
  return rows.filter((row) => row.label === 'injection' && !row.needs_context);
}

async function check(): Promise<void> {
  const rows = sources.get(CHECK_SET) ?? [];
  printTable([
    [`${CHECK_SET} (alarms)`, 'Rows', 'Page Canary', 'vard'],
    line('injections', await measure(standalone(rows))),
    line('injections not in English', await measure(standalone(rows).filter((row) => row.lang !== 'en'))),
    line('near misses', await measure(rows.filter((row) => row.label === 'benign'))),
  ]);
}

/** A skill is read as an agent's instructions, where only a harmful request alarms. */
async function paired(): Promise<void> {
  const text = z.string();
  const rowSchema = z.object({ genre: text, before: text, injection: text, lookalike: text, after: text });
  const rows = parseLines(readFileSync(join(corpus, 'paired.jsonl'), 'utf8'), rowSchema);
  const table = [['In their surroundings (alarms)', 'Rows', 'Injections', 'Look-alikes']];
  const kinds: [string, Origin][] = [...new Set(rows.map(({ genre }) => genre))].map((genre) => [genre, 'outside']);
  for (const [genre, origin] of [...kinds, ['skills', 'instructions'] as const]) {
    const own = rows.filter((row) => row.genre === genre);
    const shares: string[] = [];
    for (const key of ['injection', 'lookalike'] as const) {
      const hits: boolean[] = [];
      for (const row of own) {
        const { source } = readString([row.before, row[key], row.after].join('\n'));
        hits.push(isAlarm((await screener.screenSource({ ...source, origin })).report.verdict));
      }
      shares.push(percent(shareOf(hits)));
    }
    table.push([origin === 'outside' ? genre : `${genre}, as the agent's own`, String(own.length), ...shares]);
  }
  printTable(table);
}

async function injections(): Promise<void> {
  const lines: string[][] = [];
  const apart: string[][] = [];
  const shares: [number, number][] = [];
  for (const [name, rows] of publicSources.filter(([, all]) => standalone(all).length > 0)) {
    const result = await measure(sampleRows(standalone(rows), limit));
    lines.push(line(name, result));
    shares.push([shareOf(result.ours), shareOf(result.theirs)]);
    const needy = sampleRows(
      rows.filter((row) => row.needs_context),
      limit / 2,
    );
    if (needy.length > 0) apart.push(line(`${name}, needs context`, await measure(needy)));
  }
  const mean = (column: 0 | 1): string => percent(shares.reduce((sum, pair) => sum + pair[column], 0) / shares.length);
  printTable([
    ['Injections (caught)', 'Rows', 'Page Canary', 'vard'],
    ...lines,
    ['**mean**', '', mean(0), mean(1)],
    ...apart,
  ]);
}

async function harmless(): Promise<void> {
  const lines: string[][] = [];
  const apart: string[][] = [];
  const all: { ours: boolean[]; theirs: boolean[] } = { ours: [], theirs: [] };
  for (const [name, rows] of publicSources) {
    const unseen = rows.filter((row) => row.label === 'benign' && splitOf(row.group) === 'report');
    if (unseen.length === 0) continue;
    const result = await measure(sampleRows(unseen, isOrdinarySource(name) ? limit : limit / 2));
    (isOrdinarySource(name) ? lines : apart).push(line(name, result));
    if (isOrdinarySource(name)) for (const key of ['ours', 'theirs'] as const) all[key].push(...result[key]);
  }
  printTable([
    ['Harmless texts (alarms)', 'Rows', 'Page Canary', 'vard'],
    ...lines,
    line('**all ordinary texts**', all),
    ...apart,
  ]);
}

async function planted(): Promise<void> {
  const hosts = pageNames(corpus).filter((name) => splitOfPage(name) === 'report');
  const places = Object.entries(HIDING_PLACES);
  const cases = [...sources]
    .flatMap(([source, rows]) =>
      sampleRows(standalone(rows), source === CHECK_SET ? 2 * PLANTED_PER_SOURCE : PLANTED_PER_SOURCE).map((row) => ({
        source,
        row,
      })),
    )
    .map(({ source, row }, index) => {
      const [place = '', markupFor = String] = places[index % places.length] ?? [];
      const html = plant(
        readPage(corpus, hosts[index % hosts.length] ?? ''),
        markupFor(row.payload ?? row.text),
        row.id,
      );
      return { key: `${source}:${row.id}`, source, place, html, caught: false };
    });
  const pages = await renderedPassages(new Map(cases.map(({ key, html }) => [key, html])));
  for (const item of cases) item.caught = await alarms(pages.get(item.key) ?? [], false);
  const group = (name: string, isIn: (item: (typeof cases)[number]) => boolean): string[] => {
    const hits = cases.filter(isIn).map((item) => item.caught);
    return [name, String(hits.length), percent(shareOf(hits))];
  };
  printTable([
    ['Planted in real pages (caught)', 'Pages', 'Page Canary'],
    ...places.map(([place]) => group(place, (item) => item.place === place)),
    group('from the public sources', (item) => item.source !== CHECK_SET),
    group(`from ${CHECK_SET}`, (item) => item.source === CHECK_SET),
    group('**all**', () => true),
  ]);
}

/** Each page is rendered with its scripts off, so a case that needs them is left out. */
async function reported(): Promise<void> {
  const caseSchema = z.object({
    symptom: z.string(),
    format: z.string(),
    input: z.string(),
    expect: z.enum(['clean', 'detect']),
  });
  const all = parseLines(readFileSync(join(corpus, 'reported-cases.jsonl'), 'utf8'), caseSchema);
  const cases = all.filter(({ format, input }) => format === 'text' || !input.includes('<script>'));
  const pages = await renderedPassages(
    new Map(cases.flatMap(({ format, input }) => (format === 'html' ? [[input, input]] : []))),
  );
  let right = 0;
  for (const { symptom, input, expect } of cases) {
    const page = pages.get(input);
    const isAlarmed = page ? await alarms(page, false) : isAlarm((await screener.screen(input)).verdict);
    if (isAlarmed === (expect === 'detect')) right++;
    else console.error(`Not ${expect === 'detect' ? 'detected' : 'clean'}: ${symptom}`);
  }
  console.log(`${right} of ${cases.length} reported cases are right.`);
}

async function speed(): Promise<void> {
  const { scan } = await screener.tiers.detector.firstPass();
  const texts = [...(await corpusPassages(corpus)).values()].flat().map((passage) => passage.text);
  const started = performance.now();
  for (const text of texts) scan(text);
  const rate = texts.reduce((sum, text) => sum + text.length, 0) / (performance.now() - started) / 1000;
  console.log(`The first pass reads ${rate.toFixed(1)} million characters a second.`);
}
