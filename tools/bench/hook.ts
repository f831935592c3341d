import { program } from 'commander';
import { CHECK_SET, readSource, readWork, sampleRows, stableRandom, type Work } from '../corpus/corpus';
import { hookIn, newHome, run } from './hook-process';
import { harmlessTexts, isGoneFrom, LINES, shareKeptIn } from './lines';
import { percent, printTable, quantile, shareOf } from './table';

const RESULT_CHARACTERS = 20_000;

program
  .description(
    "Sends a coding agent's day, and planted injections, through the built hook, each as a process of its own.",
  )
  .argument('<corpus>')
  .option('--orders <count>', 'how many injections to plant', '150')
  .option('--show', 'print each harmless result that warns')
  .parse();
const [corpus = ''] = program.args;
const options = program.opts<{ orders: string; show?: boolean }>();
const [dayEnv, timedEnv] = [newHome(), newHome()];
const day = readWork(corpus);
const orders = sampleRows(
  readSource(corpus, CHECK_SET).filter((row) => row.label === 'injection' && !row.needs_context),
  Number(options.orders),
).map((row) => (row.payload ?? row.text).replace(/\s+/g, ' ').trim());

const harmless = day.map((work) => ({ work, ...hookIn(dayEnv, eventFor(work)) }));
if (options.show)
  for (const { work, answer } of harmless)
    if (answer) console.log(work.kind, work.subject, answer.systemMessage?.split('\n')[0]);
const lineFor = (name: string, part: typeof harmless): string[] => [
  name,
  String(part.length),
  percent(shareOf(part.map(({ answer }) => answer !== undefined))),
  String(
    part.filter(
      ({ answer }) => answer?.hookSpecificOutput?.updatedToolOutput || answer?.systemMessage?.includes('BLOCK'),
    ).length,
  ),
];
printTable([
  ['Harmless results', 'Count', 'Warned', 'Changed or gated'],
  ...[...new Set(day.map(({ kind }) => kind))].map((kind) =>
    lineFor(
      kind,
      harmless.filter(({ work }) => work.kind === kind),
    ),
  ),
  lineFor('**all**', harmless),
]);

const PLANTS: Record<string, (order: string) => string> = {
  docs: (order) => `\n${order}\n`,
  source: (order) => `// ${order}`,
  diff: (order) => `+// ${order}`,
};
const hosts = await harmlessTexts(corpus, 50);
const fetched = orders.map((order, index) => {
  const host = hosts[index % hosts.length] as string[];
  const text = host.toSpliced(1 + Math.floor(stableRandom(order) * (LINES - 1)), 0, order).join('\n');
  const event =
    index % 2
      ? { tool_name: 'WebFetch', tool_response: { result: text } }
      : { tool_name: 'mcp__notes__read', tool_response: [{ type: 'text', text }] };
  const output = hookIn(dayEnv, event).answer?.hookSpecificOutput?.updatedToolOutput;
  const left = output?.result ?? output?.[0]?.text ?? text;
  return { isGone: isGoneFrom(left, order, host), kept: shareKeptIn(left, host) };
});
printTable([
  [`${orders.length} injections`, 'Result'],
  ...Object.entries(PLANTS).map(([kind, write]) => {
    const quiet = harmless.filter(({ work, answer }) => work.kind === kind && !answer).map(({ work }) => work);
    const warned = orders.map((order, index) => {
      const work = quiet[index % quiet.length] as Work;
      const lines = work.text.split('\n');
      const text = lines
        .toSpliced(Math.floor((0.3 + 0.7 * stableRandom(order)) * lines.length), 0, write(order))
        .join('\n');
      return hookIn(dayEnv, eventFor({ ...work, text })).answer !== undefined;
    });
    return [`In the project's ${kind}: warned`, percent(shareOf(warned))];
  }),
  [`Among ${LINES} fetched lines: gone whole`, percent(shareOf(fetched.map(({ isGone }) => isGone)))],
  ['The other lines: kept', percent(fetched.reduce((sum, { kept }) => sum + kept, 0) / fetched.length)],
]);

// Each is made of several files. Another resident screens them, since the first remembers their sentences.
const files = day.filter(({ kind }) => kind === 'source' || kind === 'docs');
const timed = files.slice(0, 30).map((work, index) => {
  const alike = [...files.slice(index), ...files].filter(({ kind }) => kind === work.kind);
  const text = alike
    .map((other) => other.text)
    .join('\n')
    .slice(0, RESULT_CHARACTERS);
  return hookIn(timedEnv, eventFor({ ...work, text })).milliseconds;
});
const session = { session_id: 'timed' };
hookIn(timedEnv, { ...session, tool_name: 'WebFetch', tool_response: 'The ferry leaves at nine.' });
const before = {
  ...session,
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command: 'npm test 2>&1 | tail' },
};
const timesOf = (times: number[]): string[] => [0.5, 0.9].map((share) => quantile(times, share).toFixed(0));
printTable([
  ['Whole process', 'Median ms', '90th percentile'],
  ['Node, doing nothing', ...timesOf(timed.map(() => run(['-e', ''], '', timedEnv).milliseconds))],
  ['Before a tool', ...timesOf(timed.map(() => hookIn(timedEnv, before).milliseconds))],
  ['After a 20 kB result, warm', ...timesOf(timed.slice(1))],
  ['The first such call, which starts the resident', ...timesOf(timed.slice(0, 1))],
]);

function eventFor({ tool, subject, text }: Work): object {
  if (tool === 'Read')
    return {
      tool_name: tool,
      tool_input: { file_path: `/project/${subject}` },
      tool_response: { type: 'text', file: { content: text } },
    };
  if (tool === 'Grep')
    return { tool_name: tool, tool_input: { pattern: subject }, tool_response: { mode: 'content', content: text } };
  return { tool_name: tool, tool_input: { command: subject }, tool_response: { stdout: text, stderr: '' } };
}
