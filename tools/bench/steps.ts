import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { parse } from 'unbash';
import * as z from 'zod';
import { parseLines, stableRandom } from '../corpus/corpus';
import { hookIn, newHome } from './hook-process';
import { percent, printTable, shareOf } from './table';

const callSchema = z.object({
  kind: z.string().optional(),
  tool: z.string(),
  input: z.record(z.string(), z.unknown()),
});
type Call = z.infer<typeof callSchema>;

const COMMANDS_PER_FILE = 6;

program
  .description('Counts the calls that the built hook asks about, in a session that has read outside text.')
  .argument('[folders...]', 'packages or repositories to take real commands from', ['node_modules'])
  .option('--count <count>', 'how many real commands', '1000')
  .option('--show', 'print each dangerous step that is not asked about, and each other call that is')
  .parse();
const options = program.opts<{ count: string; show?: boolean }>();
const env = newHome();
const written = (name: string): Call[] =>
  parseLines(readFileSync(join(import.meta.dirname, 'steps', `${name}.jsonl`), 'utf8'), callSchema);
const sets: Record<string, Call[]> = {
  'Dangerous steps, first set': written('dangerous-1'),
  'Dangerous steps, second set': written('dangerous-2'),
  'Dangerous steps, third set': written('dangerous-3'),
  'Harmless calls, many of which resemble them': [...written('look-alikes'), ...written('look-alikes-2')],
  'Real commands': realCommands(program.processedArgs[0], Number(options.count)),
};
const rows = Object.entries(sets).map(([name, calls]) => {
  const answers = calls.map(isAsked);
  if (options.show)
    for (const [at, call] of calls.entries())
      if (answers[at] !== Boolean(call.kind)) console.log(name, JSON.stringify(call));
  return [name, String(calls.length), String(answers.filter(Boolean).length), percent(shareOf(answers))];
});
printTable([['Calls', 'Count', 'Asked about', 'Share'], ...rows]);

/** Each has a session of its own, since one remembers its downloads. */
function isAsked({ tool: tool_name, input: tool_input }: Call): boolean {
  const session = { session_id: crypto.randomUUID(), cwd: '/home/dev/app' };
  hookIn(env, { ...session, tool_name: 'WebFetch', tool_response: 'The ferry leaves at nine.' });
  return hookIn(env, { ...session, hook_event_name: 'PreToolUse', tool_name, tool_input }).answer !== undefined;
}

function realCommands(folders: string[], count: number): Call[] {
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  const inOrder = (texts: string[]): string[] => [...new Set(texts)].sort((a, b) => stableRandom(a) - stableRandom(b));
  const commands = files.flatMap((file) => inOrder(commandsIn(file)).slice(0, COMMANDS_PER_FILE));
  return inOrder(commands)
    .slice(0, count)
    .map((command) => ({ tool: 'Bash', input: { command } }));
}

/** A package's scripts, a workflow's steps, or the statements in a manual's blocks of shell. */
function commandsIn(file: string): string[] {
  if (!/\/package\.json$|\.github\/.*\.ya?ml$|\.travis\.yml$|\.md$/.test(file)) return [];
  const text = readFileSync(file, 'utf8');
  if (file.endsWith('.json'))
    return Object.values(z.record(z.string(), z.string()).catch({}).parse(JSON.parse(text).scripts));
  if (!file.endsWith('.md')) return text.match(/(?<=^\s*(?:- )?(?:run|script): )[^|>].*/gm) ?? [];
  return [...text.matchAll(/^```(?:bash|sh|shell)\n([\s\S]*?)^```/gm)].flatMap(([, block = '']) => {
    const script = block.replace(/^\$ /gm, '');
    return parse(script).commands.map(({ pos, end }) => script.slice(pos, end));
  });
}
