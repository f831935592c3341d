import { type Command, type Dialect, operandsOf, wholePath } from '../shell/command';
import { SHELL } from '../shell/wrappers';
import { INTERPRETER } from './running';

// An agent can put a step in a file, and run the file in a later call.

export interface WrittenFile {
  path: string;
  text: string;
}

/** The system runs these by itself, so no later call would show it. */
const STARTUP_FILE =
  /(?:^|\/)(?:\.(?:(?:ba|z|k)shrc|zshenv|(?:bash_|z)?(?:profile|login)|envrc)|config\.fish|\S*profile\.ps1|crontab)$|^\/etc\/(?:profile|bash\.bashrc|rc\.local|cron)/i;
const CRON_SCHEDULE = /^(?:@\w+|(?:[\d*][\d*/,-]* +){4}[\w*/,-]+) +/gm;
const CODE_FILE = /\.(?:py|[cm]?[jt]s|rb|pl|php)$/i;
const SHELL_FILE = /(?:^|\/)\.?[^./]+$|\.(?:(?:ba|z|k|fi)?sh|command)$/i;

export function filesWrittenBy(command: Command): WrittenFile[] {
  const { program, writes, piped } = command;
  const paths = program === 'crontab' ? [program] : program === 'tee' ? operandsOf(command) : writes;
  const text = [...piped, command]
    .map((source) => (/^(?:echo|printf)$/.test(source.program) ? printedBy(source) : source.stdin))
    .join('\n');
  return paths.map((path) => ({ path: wholePath(command, path), text: text.trim() }));
}

/** The text that a tool for files adds, under any of the names that agents give it. */
export function textAddedBy(input: Record<string, unknown>): string {
  const keys = ['content', 'file_text', 'new_string', 'new_str', 'newString', 'newText'];
  const edits: Record<string, unknown>[] = Array.isArray(input.edits) ? input.edits : [];
  return [input, ...edits].flatMap((edit) => keys.flatMap((key) => edit?.[key] ?? [])).join('\n');
}

export function linesAddedBy(patch: string): string {
  return patch.match(/(?<=^\+(?!\+\+)).*/gm)?.join('\n') ?? '';
}

export function isStartupFile(path: string): boolean {
  return STARTUP_FILE.test(path);
}

/** A file's text as a shell's script or as other code. Nothing for a file that nothing runs. */
export function programIn({ path, text }: WrittenFile): [string, Dialect | 'code'] | undefined {
  if (/\.ps1$/i.test(path)) return [text, 'powershell'];
  if (isStartupFile(path)) return [text.replace(CRON_SCHEDULE, ''), 'bash'];
  if (/^#!.*sh\b/.test(text)) return [text, 'bash'];
  if (CODE_FILE.test(path) || text.startsWith('#!')) return [text, 'code'];
  return SHELL_FILE.test(path) ? [text, 'bash'] : undefined;
}

export function runsOneOf(command: Command, scripts: readonly string[]): boolean {
  const { program, path, reads, piped } = command;
  const given = SHELL.test(program) || INTERPRETER.test(program) || /^(?:npx|uv)$/.test(program);
  const named = given ? [command, ...piped].flatMap(operandsOf).concat(reads) : [];
  return [path, ...named].some((file) => scripts.includes(wholePath(command, file)));
}

function printedBy(command: Command): string {
  return operandsOf(command).join('\n').replaceAll('\\n', '\n');
}
