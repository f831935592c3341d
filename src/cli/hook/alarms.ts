import { appendFile, mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { verdictSchema } from '../../schema/report';
import { parsed } from '../json';
import { statePath } from '../state';

/** What the hook found in one result, kept for the operator. */
const alarmSchema = z.object({
  time: z.iso.datetime(),
  verdict: verdictSchema,
  source: z.string(),
  reasons: z.array(z.string()),
  words: z.array(z.string()),
  wasCut: z.boolean(),
  /** The keys of the lines that alarmed. */
  keys: z.array(z.string()),
});
export type Alarm = z.infer<typeof alarmSchema>;

const KEPT_MS = 7 * 24 * 3600_000;
const allowedSchema = z.object({ key: z.string(), words: z.string(), site: z.string() });

// Lines are only ever added, so parallel calls lose none.

export async function keepAlarm(id: string, alarm: Alarm): Promise<void> {
  await append(statePath('alarms', `${id}.jsonl`), [alarm]);
  for (const old of await sessionsWithAlarms())
    if (Date.now() - old.time > KEPT_MS) await rm(statePath('alarms', `${old.id}.jsonl`), { force: true });
}

export function alarmsOf(id: string): Promise<Alarm[]> {
  return linesIn(statePath('alarms', `${id}.jsonl`), alarmSchema);
}

/** The latest first. */
export async function sessionsWithAlarms(): Promise<{ id: string; time: number }[]> {
  const names = await readdir(statePath('alarms')).catch(() => []);
  const timeOf = async (name: string): Promise<number> =>
    (await stat(statePath('alarms', name)).catch(() => undefined))?.mtimeMs ?? 0;
  const sessions = await Promise.all(
    names.map(async (name) => ({ id: name.replace('.jsonl', ''), time: await timeOf(name) })),
  );
  return sessions.sort((a, b) => b.time - a.time);
}

export function allow({ keys, words, source }: Alarm): Promise<void> {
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
  const text = await readFile(path, 'utf8').catch(() => '');
  return text.split('\n').flatMap((line) => schema.safeParse(parsed(line.trim())).data ?? []);
}
