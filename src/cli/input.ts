import { readFile, stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { z } from 'zod';
import { type Settings, settingsSchema } from '../schema/settings';

const MAX_FILE_BYTES = 200_000_000;

/** Reads a file, or standard input for "-", as UTF-8 or as its byte-order mark says. */
export async function readText(path: string): Promise<string> {
  const name = path === '-' ? 'Standard input' : path;
  const text = legacyHookDecode(path === '-' ? await buffer(process.stdin) : await readBytes(path));
  if (text.slice(0, 4000).includes('\0')) throw new Error(`${name} is not text. Save it as UTF-8 text and try again.`);
  return text;
}

async function readBytes(path: string): Promise<Uint8Array> {
  const facts = await stat(path).catch(() => undefined);
  if (!facts || facts.isDirectory()) throw new Error(`${path} is not a file. Check the path.`);
  if (facts.size > MAX_FILE_BYTES) throw new Error(`${path} is over ${MAX_FILE_BYTES / 1e6} MB. Split it.`);
  return readFile(path);
}

export async function readSettings(path: string | undefined): Promise<Settings> {
  return path ? parseJson(await readText(path), settingsSchema, path) : settingsSchema.parse({});
}

export function parseJson<T>(text: string, schema: z.ZodType<T>, where: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${where} is not valid JSON (${(error as Error).message}). Correct it and try again.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) =>
    [z.core.toDotPath(issue.path), issue.message].filter(Boolean).join(': '),
  );
  throw new Error(`${where}: ${faults.join('; ')}. Correct it and try again.`);
}
