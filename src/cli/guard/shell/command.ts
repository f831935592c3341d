import { homedir } from 'node:os';
import { join, normalize } from 'node:path/posix';

/** One program that a command line runs. */
export interface Command {
  /** Its name in lower case, with no folder or extension, and then as it was written. */
  program: string;
  path: string;
  /** Variables that the line itself has set are filled in. */
  args: string[];
  /** Files that are redirected in and out, and the text of a here-document. */
  reads: string[];
  writes: string[];
  stdin: string;
  /** The commands whose output reaches its standard input, and its arguments. */
  piped: Command[];
  substituted: Command[];
  /** The environment variables in its arguments and its here-document. */
  variables: string[];
  /** Where it runs. */
  folder: string;
  /** Another command runs it or takes its output. */
  isWrapped?: boolean;
  isCaptured?: boolean;
}

export type Dialect = 'bash' | 'powershell';

export function pathFrom({ folder }: Pick<Command, 'folder'>, path: string): string {
  return /^(?:[/~$]|\w:)/.test(path) ? path : join(folder, path);
}

/** One spelling for each file, so that paths can be compared. */
export function wholePath(command: Pick<Command, 'folder'>, path: string): string {
  return normalize(pathFrom(command, path).replace(/^~(?=\/|$)/, homedir())).replace(/(?<=.)\/$/, '');
}

export function operandsOf({ args }: Command): string[] {
  return args.filter((word) => !word.startsWith('-'));
}

/** The values of an option, whether they follow it or are joined to it by `=`. */
export function valuesOf({ args }: Command, option: RegExp): string[] {
  return args.flatMap((word, at) => {
    const [, name = '', value] = /^(-[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    return option.test(name) ? (value ?? args[at + 1] ?? []) : [];
  });
}

export function lineOf({ program, args }: Command): string {
  return [program, ...args].join(' ');
}
