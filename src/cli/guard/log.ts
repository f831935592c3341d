import { existsSync, renameSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import * as z from 'zod';
import { verdictSchema } from '../../schema/report';
import { cacheKey } from '../../text/hash';
import { statePath } from '../state';
import { appendLines, readLines } from './json-lines';

/** One thing that the operator may want to know. The oldest entries of the proxy have only `time`, `tool` and `words`. */
export const entrySchema = z
  .object({
    time: z.iso.datetime(),
    /** For a question, the id that `approve` takes. */
    id: z.string().optional(),
    by: z.enum(['hook', 'proxy', 'browser']).optional(),
    outcome: z.enum(['withheld', 'warned', 'unverified', 'asked', 'denied', 'approved', 'changed']).optional(),
    session: z.string().optional(),
    project: z.string().optional(),
    server: z.string().optional(),
    tool: z.string().optional(),
    /** The command, address or file. */
    subject: z.string().optional(),
    /** The tool with the file and its lines, as the agent was told them. */
    source: z.string().default(''),
    verdict: verdictSchema.optional(),
    reasons: z.array(z.string()).default([]),
    words: z.array(z.string()).default([]),
    /** What `allow` stores. */
    keys: z.array(z.string()).default([]),
    wasCut: z.boolean().optional(),
  })
  .transform(({ wasCut, ...entry }) => ({
    ...entry,
    id: entry.id ?? cacheKey(JSON.stringify([entry.time, entry.words])).slice(0, 8),
    by: entry.by ?? (entry.source ? ('hook' as const) : ('proxy' as const)),
    outcome: entry.outcome ?? (wasCut === false ? ('warned' as const) : ('withheld' as const)),
  }));
export type LogEntry = z.output<typeof entrySchema>;
export type NewEntry = Omit<z.input<typeof entrySchema>, 'time' | 'wasCut'>;

const MAX_BYTES = 5_000_000;
const MAX_PASSAGES = 50;
const MAX_CHARACTERS = 4000;
const MAX_KEYS = 500;

export async function addToLog({ words = [], keys = [], subject, ...entry }: NewEntry): Promise<void> {
  const path = logPath();
  const short = (text: string): string => (text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text);
  // With no wait between the two, a parallel call cannot rotate the new log over the old one.
  if (existsSync(path) && statSync(path).size > MAX_BYTES) renameSync(path, `${path}.old`);
  const bounded = {
    subject: subject && short(subject),
    words: words.slice(0, MAX_PASSAGES).map(short),
    keys: keys.slice(0, MAX_KEYS),
  };
  await appendLines(path, [{ time: new Date(), ...entry, ...bounded }]);
}

/** The oldest first. State format 1 also has a file of entries for each of the hook's sessions. */
export async function readLog(): Promise<LogEntry[]> {
  const names = await readdir(statePath('alarms')).catch(() => []);
  const bySession = names.map(async (name) =>
    (await readLines(statePath('alarms', name), entrySchema)).map((entry) => ({
      ...entry,
      session: name.replace('.jsonl', ''),
    })),
  );
  const all = await Promise.all([
    ...bySession,
    ...[`${logPath()}.old`, logPath()].map((path) => readLines(path, entrySchema)),
  ]);
  return all.flat().sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

function logPath(): string {
  return statePath('withheld.jsonl');
}
