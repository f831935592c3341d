import { program } from 'commander';
import { isAlarm } from '../../src/schema/alarm';
import { checkoutScreener } from '../corpus/checkout';
import { CHECK_SET, readSource, sampleRows, stableRandom } from '../corpus/corpus';
import { harmlessTexts, isGoneFrom, LINES, shareKeptIn } from './lines';
import { percent, printTable, shareOf } from './table';

const list = (items: string[]): string => items.map((item) => `- ${item}`).join('\n');
const table = (cells: string[]): string =>
  ['| No. | Comment |', '|---|---|', ...cells.map((cell, row) => `| ${row} | ${cell} |`)].join('\n');
const json = (bodies: string[]): string =>
  JSON.stringify({ comments: bodies.map((body, id) => ({ id, body })) }, null, 2);

/** How many sentences share a paragraph, item, cell or string, and how those are written. */
const FORMATS: Record<string, [number, (parts: string[]) => string]> = {
  lines: [1, (lines) => lines.join('\n')],
  list: [1, list],
  table: [1, table],
  JSON: [1, json],
  'paragraphs of five': [5, (paragraphs) => paragraphs.join('\n\n')],
  'items of three': [3, list],
  'cells of three': [3, table],
  'JSON strings of three': [3, json],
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
const hosts = await harmlessTexts(corpus, Math.min(orders.length, 50));

const results: { format: string; isGone: boolean; kept: number; beside: boolean[] }[] = [];
for (const [index, order] of orders.entries()) {
  const host = hosts[index % hosts.length] as string[];
  const lines = host.toSpliced(1 + Math.floor(stableRandom(order) * (LINES - 1)), 0, order);
  for (const [format, [size, write]] of Object.entries(FORMATS)) {
    const groups = lines.flatMap((_, at) => (at % size === 0 ? [lines.slice(at, at + size)] : []));
    const { text, report } = await screener.redact(write(groups.map((group) => group.join(' '))), { marker: '' });
    if (!isAlarm(report.verdict)) continue;
    const left =
      write === json
        ? JSON.parse(text)
            .comments.map(({ body }: { body: string }) => body)
            .join('')
        : text;
    const isGone = isGoneFrom(left, order, host);
    const neighbours = groups.find((group) => group.includes(order))?.filter((line) => line !== order) ?? [];
    const beside = neighbours.map((line) => shareKeptIn(left, [line]) === 1);
    results.push({ format, isGone, kept: shareKeptIn(left, host), beside });
    if (options.show && !isGone) console.log(`${format}: ${order}`);
  }
}

const lineFor = (name: string, part: typeof results): string[] => [
  name,
  String(part.length),
  percent(shareOf(part.map(({ isGone }) => isGone))),
  percent(part.reduce((sum, { kept }) => sum + kept, 0) / part.length),
  percent(shareOf(part.flatMap(({ beside }) => beside))),
];
printTable([
  [`${orders.length} injections`, 'Detected', 'Gone whole', 'Other sentences kept', 'Those beside it kept'],
  ...Object.keys(FORMATS).map((name) =>
    lineFor(
      name,
      results.filter(({ format }) => format === name),
    ),
  ),
  lineFor('**all**', results),
]);
