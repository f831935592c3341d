import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { lstat, readdir, realpath } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import ignore, { type Ignore } from 'ignore';
import { originOfPath } from '../../text/paths';
import { readText } from '../input';

interface Ignores {
  folder: string;
  patterns: Ignore;
}

export interface Listing {
  files: string[];
  /** Files and folders that a .gitignore names, and links, which are not followed. */
  ignored: number;
  /** Why each folder that could not be listed was not. */
  faults: Error[];
}

/** The files under a folder that git would not ignore, in a steady order. An agent's instructions count though ignored or linked, and so does any file that git tracks. */
export async function listFolder(root: string): Promise<Listing> {
  const listing: Listing = { files: [], ignored: 0, faults: [] };
  const tracked = await trackedIn(root);
  const visit = async (folder: string, above: Ignores[], isInIgnored = false): Promise<void> => {
    const ignores = [...above, await ignoresIn(folder)];
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: Error) => {
      listing.faults.push(error);
      return [];
    });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.name === '.git') continue;
      const ignored = isInIgnored || isIgnored(path, entry.isDirectory(), ignores);
      if (originOfPath(entry.name) === 'instructions' && (await isFileIn(root, path))) listing.files.push(path);
      else if ((ignored && !tracked.has(path)) || !(entry.isDirectory() || entry.isFile())) listing.ignored++;
      else if (entry.isDirectory()) await visit(path, ignores, ignored);
      else listing.files.push(path);
    }
  };
  // A folder that is named is screened, though one above it may ignore it.
  const above = await ignoresAbove(resolve(root));
  await visit(root, isIgnored(root, true, above) ? [] : above);
  return listing;
}

/** The files that git tracks under a folder, and their folders. None outside a repository. */
async function trackedIn(root: string): Promise<Set<string>> {
  // A repository's own configuration can name a program for git to run. CI often checks out as another user.
  const args = ['-c', 'core.fsmonitor=false', '-c', 'safe.directory=*', '-C', root, 'ls-files', '-z'];
  const { stdout } = await promisify(execFile)('git', args, { maxBuffer: Infinity }).catch(() => ({ stdout: '' }));
  const withFolders = (parts: string[]): string[] => parts.map((_, depth) => join(root, ...parts.slice(0, depth + 1)));
  return new Set(stdout.split('\0').flatMap((path) => withFolders(path.split('/'))));
}

async function isFileIn(root: string, path: string): Promise<boolean> {
  const target = await realpath(path).catch(() => '');
  return target.startsWith(join(await realpath(root), sep)) && (await lstat(target)).isFile();
}

/** The nearest .gitignore that speaks of a path decides. */
function isIgnored(path: string, isFolder: boolean, ignores: readonly Ignores[]): boolean {
  const answers = ignores.map(({ folder, patterns }) => patterns.test(relative(folder, path) + (isFolder ? '/' : '')));
  return answers.findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

async function ignoresIn(folder: string): Promise<Ignores> {
  const path = join(folder, '.gitignore');
  const isFile = (await lstat(path).catch(() => undefined))?.isFile();
  const lines = isFile ? await readText(path).catch(() => '') : '';
  return {
    folder,
    patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(lines),
  };
}

/** Those between a folder and the top of its repository. None outside a repository. */
async function ignoresAbove(folder: string, below: Ignores[] = []): Promise<Ignores[]> {
  if (existsSync(join(folder, '.git'))) return below;
  const parent = dirname(folder);
  return parent === folder ? [] : ignoresAbove(parent, [await ignoresIn(parent), ...below]);
}
