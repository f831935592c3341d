import { existsSync } from 'node:fs';
import { readdir, rm, stat } from 'node:fs/promises';
import * as z from 'zod';
import { statePath } from '../state';
import { appendLines, readLines } from './json-lines';

const list = z.array(z.string()).default([]);
const sessionSchema = z.object({
  hasReadOutside: z.boolean().default(false),
  /** The words that alarmed or were withheld. */
  passages: list,
  /** The files that the agent has downloaded, and the remotes that it has added. */
  downloads: list,
  remotes: list,
  /** The scripts that it has written, which would take a dangerous step. */
  scripts: list,
  /** The ids of the calls that the user has approved. */
  approved: list,
  /** What the operator has been told, and need not be told again. */
  told: list,
});
/** What one session of an agent has met so far. */
export type Session = z.infer<typeof sessionSchema>;

const KEEP_DAYS = 30;
const MAX_ITEMS = 500;

export async function readSession(id: string): Promise<Session> {
  const lines = await readLines(pathOf(id), sessionSchema);
  const all = (key: Exclude<keyof Session, 'hasReadOutside'>): string[] =>
    [...new Set(lines.flatMap((line) => line[key]))].slice(-MAX_ITEMS);
  return {
    hasReadOutside: lines.some(({ hasReadOutside }) => hasReadOutside),
    passages: all('passages'),
    downloads: all('downloads'),
    remotes: all('remotes'),
    scripts: all('scripts'),
    approved: all('approved'),
    told: all('told'),
  };
}

/** Stores those of the facts that are new. False when none was. */
export async function addToSession(id: string, facts: Partial<Session>): Promise<boolean> {
  const known = await readSession(id);
  const added = Object.entries(facts).flatMap(([key, value]) => {
    const old = known[key as keyof Session];
    const fresh = Array.isArray(value) ? value.filter((item) => !(old as string[]).includes(item)) : value && !old;
    return fresh === true || (Array.isArray(fresh) && fresh.length > 0) ? [[key, fresh]] : [];
  });
  if (added.length === 0) return false;
  if (!existsSync(pathOf(id))) await forgetOldSessions();
  await appendLines(pathOf(id), [Object.fromEntries(added)]);
  return true;
}

async function forgetOldSessions(): Promise<void> {
  for (const name of await readdir(statePath('sessions')).catch(() => [])) {
    const path = statePath('sessions', name);
    const changedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? Infinity;
    if (changedAt < Date.now() - KEEP_DAYS * 86_400_000) await rm(path, { force: true });
  }
}

function pathOf(id: string): string {
  return statePath('sessions', `${id}.jsonl`);
}
