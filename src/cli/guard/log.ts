import { existsSync, renameSync, statSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { verdictSchema } from '../../schema/report';
import { parsed } from '../json';
import { statePath } from '../state';

/** What the hook or the proxy found in one result, kept for the operator. The proxy's oldest entries have only the first three. */
const entrySchema = z.object({
  time: z.iso.datetime(),
  tool: z.string().optional(),
  words: z.array(z.string()),
  /** The id of the hook's session. */
  session: z.string().optional(),
  verdict: verdictSchema.optional(),
  source: z.string().default(''),
  reasons: z.array(z.string()).default([]),
  wasCut: z.boolean().default(true),
  /** The keys of the lines that alarmed. */
  keys: z.array(z.string()).default([]),
});
export type LogEntry = z.infer<typeof entrySchema>;

const allowedSchema = z.object({ key: z.string(), words: z.string(), site: z.string() });
const MAX_BYTES = 5_000_000;

export function logPath(): string {
  return statePath('withheld.jsonl');
}

/** Lines are only ever added, so parallel calls lose none. */
export async function addToLog(entry: Omit<LogEntry, 'time'>): Promise<void> {
  const path = logPath();
  // With no wait between the two, a parallel call cannot rotate the new log over the old one.
  if (existsSync(path) && statSync(path).size > MAX_BYTES) renameSync(path, `${path}.old`);
  await append(path, [{ time: new Date(), ...entry }]);
}

/** The oldest first. State format 1 also has a file of entries for each of the hook's sessions. */
export async function readLog(): Promise<LogEntry[]> {
  const names = await readdir(statePath('alarms')).catch(() => []);
  const bySession = names.map(async (name) =>
    (await linesIn(statePath('alarms', name), entrySchema)).map((entry) => ({
      ...entry,
      session: name.replace('.jsonl', ''),
    })),
  );
  const all = await Promise.all([
    ...bySession,
    linesIn(`${logPath()}.old`, entrySchema),
    linesIn(logPath(), entrySchema),
  ]);
  return all.flat().sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

export function allow({ keys, words, source }: LogEntry): Promise<void> {
  return append(
    statePath('allowed.jsonl'),
    keys.map((key) => ({ key, words: words[0]?.slice(0, 160) ?? '', site: source })),
  );
}

export async function allowedLines(): Promise<Set<string>> {
  return new Set((await linesIn(statePath('allowed.jsonl'), allowedSchema)).map(({ key }) => key));
}

async function append(path: string, values: readonly object[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await appendFile(path, values.map((value) => `${JSON.stringify(value)}\n`).join(''), { mode: 0o600 });
}

async function linesIn<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  const text = isFile ? await readFile(path, 'utf8').catch(() => '') : '';
  return text.split('\n').flatMap((line) => schema.safeParse(parsed(line.trim())).data ?? []);
}
