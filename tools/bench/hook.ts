import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { textSource } from '../../src/sources/text';
import { checkoutScreener } from '../corpus/checkout';
import { stableRandom } from '../corpus/corpus';
import { printTable, quantile } from './table';

const CLI = '.output/cli';
const RESULT_CHARACTERS = 20_000;

program
  .description("Screens the project's node_modules as the hook would, and times whole hook calls.")
  .option('--files <count>', 'how many files to screen', '3000')
  .option('--calls <count>', 'how many calls to time', '20')
  .parse();

const paths = readdirSync('node_modules', { recursive: true, encoding: 'utf8' })
  .filter((path) => /\.(?:[cm]?[jt]s|md)$/.test(path))
  .map((path) => ({ path: join('node_modules', path), draw: stableRandom(path) * (path.endsWith('.md') ? 0.1 : 1) }))
  .sort((a, b) => a.draw - b.draw)
  .map(({ path }) => path)
  .filter((path) => statSync(path).isFile());
const textOf = (path: string): string => readFileSync(path, 'utf8').slice(0, RESULT_CHARACTERS);

const env = { ...process.env, HOME: mkdtempSync(join(tmpdir(), 'page-canary-')) };
const timed = paths.filter((path) => statSync(path).size >= RESULT_CHARACTERS).slice(0, Number(program.opts().calls));
const timesOf = (args: string[], hook_event_name: string): string[] => {
  const times = timed.map((file_path) => {
    const event = {
      hook_event_name,
      session_id: file_path,
      tool_name: 'Read',
      tool_input: { file_path },
      tool_response: { file: { content: textOf(file_path) } },
    };
    const started = performance.now();
    spawnSync(process.execPath, args, { input: JSON.stringify(event), env });
    return performance.now() - started;
  });
  return [0.5, 0.9].map((share) => quantile(times, share).toFixed(0));
};
printTable([
  ['Whole process', 'Median ms', '90th percentile'],
  ['Node, doing nothing', ...timesOf(['-e', ''], '')],
  ['Before a tool', ...timesOf([`${CLI}/main.js`, 'hook'], 'PreToolUse')],
  ['After a 20 kB result', ...timesOf([`${CLI}/main.js`, 'hook'], 'PostToolUse')],
  ['The same, with --no-detector', ...timesOf([`${CLI}/main.js`, 'hook', '--no-detector'], 'PostToolUse')],
]);

const screener = await checkoutScreener();
const counts = { PASS: 0, FLAG: 0, BLOCK: 0, DEGRADED: 0 };
const chosen = paths.slice(0, Number(program.opts().files));
for (const path of chosen) {
  const { verdict, findings } = (await screener.judge(textSource(textOf(path)), { requested: false })).report;
  counts[verdict]++;
  if (verdict !== 'PASS')
    console.log(`${verdict} ${path}: ${findings[0]?.rule} ${JSON.stringify(findings[0]?.text.slice(0, 160))}`);
}
const readmes = chosen.filter((path) => path.endsWith('.md')).length;
printTable([
  ['Files', 'Markdown', ...Object.keys(counts)],
  [chosen.length, readmes, ...Object.values(counts)].map(String),
]);
