import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** A shell command that runs this program: by its name where the shell would find it, and else by its path. */
export function ownCommand(...words: string[]): string {
  return ownWords(...words)
    .map(quoted)
    .join(' ');
}

export function ownWords(...words: string[]): string[] {
  const program = realpathSync(process.argv[1] ?? '');
  // npm and npx put a folder on the path that the operator's own shell does not have.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const found = folders.map((folder) => join(folder, 'page-canary')).find((path) => existsSync(path));
  const start = found && realpathSync(found) === program ? ['page-canary'] : ['node', program];
  return [...start, ...words];
}

export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
