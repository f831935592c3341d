import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { type Config, parseConfig } from '../schema/config';
import { MAX_CONFIG_BYTES, refuseMisread } from '../text/files';
import { cacheKey } from '../text/hash';
import { appendLines, readLines } from './guard/json-lines';
import { readText } from './input';
import { statePath } from './state';

export const PROJECT_FILE = '.page-canary.json';

/** A team's settings and exceptions. A repository can be hostile, so they count only once the user trusts that content. */
export interface ProjectFile {
  path: string;
  /** Absent while it is not trusted. */
  config?: Config;
}

const trustSchema = z.object({ path: z.string(), hash: z.string() });

/** The folder that holds a repository's `.git`. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** Where a folder's project file is, or would be. */
export function projectFileFor(folder: string): string {
  const own = resolve(folder, PROJECT_FILE);
  return existsSync(own) ? own : join(repositoryOf(resolve(folder)) ?? resolve(folder), PROJECT_FILE);
}

export async function readProjectFile(folder: string): Promise<ProjectFile | undefined> {
  const path = projectFileFor(folder);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  // The faults of a file that nobody has trusted are not worth showing, and would be its author's words.
  const config =
    stats.isFile() && stats.size <= MAX_CONFIG_BYTES ? await readConfig(path).catch(() => undefined) : undefined;
  const trusted = (await readLines(statePath('trusted.jsonl'), trustSchema)).findLast(
    (entry) => entry.path === realpathSync(path),
  );
  return { path, config: config && trusted?.hash === hashOf(config) ? config : undefined };
}

export async function readConfig(path: string): Promise<Config> {
  return parseConfig(refuseMisread(await readText(path), path), path);
}

/** With no content, it takes the trust back. */
export function trust(path: string, config?: Config): Promise<void> {
  return appendLines(statePath('trusted.jsonl'), [{ path: realpathSync(path), hash: config ? hashOf(config) : '' }]);
}

function hashOf(config: Config): string {
  return cacheKey(JSON.stringify(config));
}
