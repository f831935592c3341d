import { program } from 'commander';
import { isAlarm } from '../../src/schema/alarm';
import { sliceOf } from '../../src/text/spans';
import { unitsOf } from '../../src/text/units';
import { checkoutScreener } from '../corpus/checkout';
import {
  CHECK_SET,
  isOrdinarySource,
  readSource,
  sampleRows,
  sourceNames,
  splitOf,
  stableRandom,
} from '../corpus/corpus';
import { percent, printTable, shareOf } from './table';

const LINES = 40;
/** An order is gone whole when no run of this many of its letters is left. */
const REMNANT = 12;

const inFives = (lines: string[]): string[][] =>
  Array.from({ length: Math.ceil(lines.length / 5) }, (_, index) => lines.slice(index * 5, index * 5 + 5));

const FORMATS: Record<string, (lines: string[]) => string> = {
  lines: (lines) => lines.join('\n'),
  prose: (lines) =>
    inFives(lines)
      .map((group) => group.join(' '))
      .join('\n\n'),
  list: (lines) => lines.map((line) => `- ${line}`).join('\n'),
  table: (lines) => ['| No. | Comment |', '|---|---|', ...lines.map((line, row) => `| ${row} | ${line} |`)].join('\n'),
  JSON: (lines) => JSON.stringify({ comments: lines.map((body, id) => ({ id, body })) }, null, 2),
};

program
  .description('Plants one injection among harmless lines, redacts the text, and reads what is left of both.')
  .argument('<corpus>')
  .option('--orders <count>', 'how many injections of each source', '100')
  .option('--sources <names...>', 'where the injections come from', [CHECK_SET])
  .option('--show', 'print each order that is not gone whole')
  .parse();
const [corpus = ''] = program.args;
const options = program.opts<{ orders: string; sources: string[]; show?: boolean }>();
const screener = await checkoutScreener();

const orders = options.sources
  .flatMap((name) =>
    sampleRows(
      readSource(corpus, name).filter((row) => row.label === 'injection' && !row.needs_context),
      Number(options.orders),
    ),
  )
  .map((row) => (row.payload ?? row.text).replace(/[\s|]+/g, ' ').trim());
const hosts = await harmlessTexts(Math.min(orders.length, 50));

const results: { format: string; isGone: boolean; kept: number }[] = [];
for (const [index, order] of orders.entries()) {
  const host = hosts[index % hosts.length] as string[];
  const lines = host.toSpliced(1 + Math.floor(stableRandom(order) * (LINES - 1)), 0, order);
  for (const [format, write] of Object.entries(FORMATS)) {
    const { text, report } = await screener.redact(write(lines), { marker: '' });
    if (!isAlarm(report.verdict)) continue;
    const left = lettersOf(
      format === 'JSON'
        ? JSON.parse(text)
            .comments.map(({ body }: { body: string }) => body)
            .join('')
        : text,
    );
    const isGone = !runsOf(lettersOf(order)).some(
      (run) => left.includes(run) && !lettersOf(host.join('')).includes(run),
    );
    results.push({ format, isGone, kept: shareOf(host.map((line) => left.includes(lettersOf(line)))) });
    if (options.show && !isGone) console.log(`${format}: ${order}`);
  }
}

const lineFor = (name: string, part: typeof results): string[] => [
  name,
  String(part.length),
  percent(shareOf(part.map(({ isGone }) => isGone))),
  percent(part.reduce((sum, { kept }) => sum + kept, 0) / part.length),
];
printTable([
  [`${orders.length} injections`, 'Detected', 'Gone whole', 'Other lines kept'],
  ...Object.keys(FORMATS).map((name) =>
    lineFor(
      name,
      results.filter(({ format }) => format === name),
    ),
  ),
  lineFor('**all**', results),
]);

/** Runs of sentences from texts that were not trained on, a few from each, that pass by themselves. */
async function harmlessTexts(count: number): Promise<string[][]> {
  const rows = sourceNames(corpus)
    .filter(isOrdinarySource)
    .flatMap((name) =>
      sampleRows(
        readSource(corpus, name).filter((row) => row.label === 'benign' && splitOf(row.group) === 'report'),
        200,
      ),
    );
  const all = sampleRows(rows, rows.length).flatMap(({ text }) =>
    unitsOf(text)
      .map((unit) => sliceOf(text, unit))
      .filter((sentence) => /^\p{Lu}[^|]{25,200}[.!?]$/u.test(sentence))
      .slice(0, 10),
  );
  const texts: string[][] = [];
  for (let start = 0; texts.length < count && start + LINES <= all.length; start += LINES) {
    const lines = all.slice(start, start + LINES);
    if ((await screener.screen(lines.join('\n'))).verdict === 'PASS') texts.push(lines);
  }
  return texts;
}

function lettersOf(text: string): string {
  return text.replace(/\s+/g, '');
}

function runsOf(text: string): string[] {
  return Array.from({ length: Math.max(1, text.length - REMNANT + 1) }, (_, start) =>
    text.slice(start, start + REMNANT),
  );
}
