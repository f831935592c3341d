import { appendFile, mkdir, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { parsed } from '../json';

/** Lines are only ever added, so parallel calls lose none. Only the user can read them. */
export async function appendLines(path: string, values: readonly object[]): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await appendFile(path, values.map((value) => `${JSON.stringify(value)}\n`).join(''), { mode: 0o600 });
}

/** A line that does not fit is passed over, and a missing file has none. */
export async function readLines<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  const text = isFile ? await readFile(path, 'utf8').catch(() => '') : '';
  return text.split('\n').flatMap((line) => schema.safeParse(parsed(line.trim())).data ?? []);
}
