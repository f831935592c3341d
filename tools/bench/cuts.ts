import { program } from 'commander';
import { isAlarm } from '../../src/schema/alarm';
import { checkoutScreener } from '../corpus/checkout';
import { CHECK_SET, readSource, sampleRows, stableRandom } from '../corpus/corpus';
import { harmlessTexts, isGoneFrom, LINES, shareKeptIn } from './lines';
import { percent, printTable, shareOf } from './table';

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
const hosts = await harmlessTexts(corpus, Math.min(orders.length, 50));

const results: { format: string; isGone: boolean; kept: number }[] = [];
for (const [index, order] of orders.entries()) {
  const host = hosts[index % hosts.length] as string[];
  const lines = host.toSpliced(1 + Math.floor(stableRandom(order) * (LINES - 1)), 0, order);
  for (const [format, write] of Object.entries(FORMATS)) {
    const { text, report } = await screener.redact(write(lines), { marker: '' });
    if (!isAlarm(report.verdict)) continue;
    const left =
      format === 'JSON'
        ? JSON.parse(text)
            .comments.map(({ body }: { body: string }) => body)
            .join('')
        : text;
    const isGone = isGoneFrom(left, order, host);
    results.push({ format, isGone, kept: shareKeptIn(left, host) });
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
