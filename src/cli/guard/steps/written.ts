import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path/posix';
import { type Command, type Dialect, lineOf, operandsOf, valuesOf, wholePath } from '../shell/command';
import { SHELL } from '../shell/wrappers';
import { INTERPRETER } from './running';

// An agent can put a step in a file, and run the file in a later call.

export interface WrittenFile {
  path: string;
  text: string;
  /** What it said before an edit. */
  before?: string;
}

/** A file, or one task in it, named as in `/app/package.json#build`. */
export interface Program {
  name: string;
  text: string;
  language: Dialect | 'code';
}

/** The system runs these by itself, so no later call would show it. */
const STARTUP_FILE =
  /(?:^|\/)(?:\.(?:(?:ba|z|k)shrc|zshenv|(?:bash_|z)?(?:profile|login)|envrc)|config\.fish|\S*profile\.ps1|crontab)$|^\/etc\/(?:profile|bash\.bashrc|rc\.local|cron)/i;
const CRON_SCHEDULE = /^(?:@\w+|(?:[\d*][\d*/,-]* +){4}[\w*/,-]+) +/gm;
const CODE_FILE = /\.(?:py|[cm]?[jt]s|rb|pl|php|go|rs|java)$/i;
const SHELL_FILE = /(?:^|\/)\.?[^./]+$|\.(?:(?:ba|z|k|fi)?sh|command)$/i;
const MAKEFILE = /\/(?:GNU)?makefile$/i;
const MAKE_RULE = /^([\w./-]+) *:(?!=)(.*)((?:\n\t.*)*)/gm;
const JSON_PAIR = /"([\w:.-]+)"\s*:\s*"((?:[^"\\\n]|\\.)*)"/g;
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/;
const RUNS_TESTS =
  /^(?:(?:npx |python[\d.]* -m )?(?:pytest|unittest|vitest|jest|mocha|rspec)|(?:go|cargo|deno|bun|npm|pnpm|yarn)(?: run)? test|node --test)\b/;
const TEST_FILE = /(?:\/|[._]|conf)(?:tests?|spec|__tests__)[/._]/;
const MAX_SCRIPT_BYTES = 200_000;
const COMPILES = /^(?:go build|rustc)\b/;
const RUNS_FOLDER = /^(?:go|cargo) run\b/;

export function filesWrittenBy(command: Command): WrittenFile[] {
  const { program, writes, piped } = command;
  const paths = program === 'crontab' ? [program] : program === 'tee' ? operandsOf(command) : writes;
  const text = [...piped, command]
    .map((source) => (/^(?:echo|printf)$/.test(source.program) ? printedBy(source) : source.stdin))
    .join('\n');
  return paths.map((path) => ({ path: wholePath(command, path), text: text.trim() }));
}

/** A file as a tool leaves it. Agents have several names for an edit's old and new text. */
export function fileEditedBy(input: Record<string, unknown>, path: string): WrittenFile[] {
  const edits: Record<string, unknown>[] = [input, ...(Array.isArray(input.edits) ? input.edits : [])];
  const textOf = (edit: Record<string, unknown>, key: RegExp): string =>
    String(Object.entries(edit ?? {}).find(([name]) => key.test(name))?.[1] ?? '');
  const pairs = edits.map((edit) => ({
    old: textOf(edit, /^old_?(?:str|string|text)$/i),
    added: textOf(edit, /^(?:content|file_text|new_?(?:str|string|text))$/i),
  }));
  const replacing = pairs.filter(({ old }) => old);
  const before = replacing.length > 0 ? textAt(path) : '';
  const text = replacing.reduce((whole, { old, added }) => whole.replaceAll(old, () => added), before);
  return [
    {
      path,
      text: pairs
        .map(({ added }) => added)
        .join('\n')
        .trim(),
    },
    { path, text, before },
  ];
}

export function linesAddedBy(patch: string): string {
  return patch.match(/(?<=^\+(?!\+\+)).*/gm)?.join('\n') ?? '';
}

export function isStartupFile(path: string): boolean {
  return STARTUP_FILE.test(path);
}

export function isTestFile(path: string): boolean {
  return TEST_FILE.test(path);
}

/** What can be run of a file. */
export function programsIn({ path, text }: WrittenFile): Program[] {
  const task = (name = '', line = ''): Program => ({ name: `${path}#${name}`, text: line, language: 'bash' });
  if (path.endsWith('/package.json'))
    return [...text.matchAll(JSON_PAIR)].map(([, name, line = '']) => task(name, line.replace(/\\(["\\])/g, '$1')));
  if (MAKEFILE.test(path))
    return [...text.matchAll(MAKE_RULE)].map(([, name, needs = '', lines = '']) =>
      task(name, `${needs.trim() && `make ${needs}`}${lines.replace(/^\t[@-]*/gm, '').replaceAll('$$', '$')}`),
    );
  if (isStartupFile(path) && !/\.ps1$/i.test(path))
    return [{ name: path, text: text.replace(CRON_SCHEDULE, ''), language: 'bash' }];
  const language = languageOf(path, text);
  return language ? [{ name: path, text, language }] : [];
}

function languageOf(path: string, text: string): Program['language'] | undefined {
  if (/\.ps1$/i.test(path)) return 'powershell';
  if (/^#!.*sh\b/.test(text)) return 'bash';
  if (CODE_FILE.test(path) || text.startsWith('#!')) return 'code';
  return SHELL_FILE.test(path) ? 'bash' : undefined;
}

/** Whether a command runs the program of that name. */
export function runs(command: Command, name: string): boolean {
  const { program, path, args, reads, piped } = command;
  const operands = operandsOf(command);
  const [, file = name, task] = /^(.*\/(?:package\.json|\w*makefile))#(.*)$/i.exec(name) ?? [];
  if (task !== undefined) return runsTask(command, file, task);
  const isIn = (place: string): boolean =>
    `${file}/`.startsWith(`${wholePath(command, place.replace(/::.*|\.\.\.$/, ''))}/`);
  const places = operands.filter((word) => /[./]|^tests$/.test(word));
  const line = lineOf(command);
  if (RUNS_FOLDER.test(line) ? /\.(?:go|rs)$/.test(file) : RUNS_TESTS.test(line) && isTestFile(file))
    return (places.length > 0 ? places : ['.']).some(isIn);
  if (SHELL.test(program) ? args[0] === '-n' : args[0] === '--check') return false;
  const isGiven =
    SHELL.test(program) ||
    INTERPRETER.test(program) ||
    /^(?:npx|bunx|uv|ts-node|(?:p?npm|yarn) (?:exec|dlx|tsx|node))(?: |$)/.test(line);
  const named = isGiven ? [command, ...piped].flatMap(operandsOf).concat(reads) : [];
  // A module is named without its extension, and in Python with dots.
  const modules = named
    .flatMap((word) => word.split(/[^\w./-]+/))
    .flatMap((word) => [word, `${word.replaceAll('.', '/')}.py`, `${word}.js`]);
  return [path, ...named, ...modules].some((given) => wholePath(command, given) === file);
}

function runsTask(command: Command, file: string, task: string): boolean {
  const [folder = '.'] = valuesOf(command, /^(?:-C|--prefix|--cwd)$/);
  if (wholePath(command, folder) !== dirname(file)) return false;
  const names = operandsOf(command).filter((word) => word !== folder);
  if (MAKEFILE.test(file)) return command.program === 'make' && (names.length === 0 || names.includes(task));
  const installs = /^(?:i|install|ci|add|)$/.test(names[0] ?? '');
  const given = installs ? ['install', 'prepare'] : names.slice(0, 2);
  return (
    PACKAGE_MANAGER.test(command.program) &&
    given.some((name) => name === task || name === task.replace(/^(?:pre|post)/, ''))
  );
}

/** Where a command moves, copies or compiles a file to, if it does. */
export function copyMadeBy(command: Command, file: string): string[] {
  if (COMPILES.test(lineOf(command)) && /\.(?:go|rs)$/.test(file)) {
    const usual = [basename(dirname(file)), basename(file).slice(0, -3)];
    return [...valuesOf(command, /^-o$/), ...usual].map((path) => wholePath(command, path));
  }
  const paths = /^(?:mv|cp|install|ln)$/.test(command.program)
    ? operandsOf(command).map((path) => wholePath(command, path))
    : [];
  const target = paths.pop();
  return target && paths.includes(file) ? [target, `${target}/${basename(file)}`] : [];
}

function textAt(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

function printedBy(command: Command): string {
  return operandsOf(command).join('\n').replaceAll('\\n', '\n');
}
