import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_FILE_BYTES } from '../schema/limits';
import type { RuleFile } from '../schema/settings';
import { decodeBytes, refuseMisread } from '../text/files';

export async function readText(path: string): Promise<string> {
  const { bytes, name } = await readBytes(path);
  return decodeBytes(bytes, name).text;
}

/** Reads a file, or standard input for "-". */
export async function readBytes(path: string): Promise<{ bytes: Uint8Array; name: string }> {
  const name = path === '-' ? 'Standard input' : path;
  const tooLarge = `${name} is over ${MAX_FILE_BYTES / 1e6} MB. Split it.`;
  if (path !== '-') {
    const facts = await stat(path).catch(() => undefined);
    if (!facts) throw new Error(`${path} is not a file. Check the path.`);
    if (facts.isDirectory()) throw new Error(`${path} is a folder. Name the files in it.`);
    if (facts.size > MAX_FILE_BYTES) throw new Error(tooLarge);
  }
  return {
    bytes: await collect(path === '-' ? process.stdin : createReadStream(path), MAX_FILE_BYTES, tooLarge),
    name,
  };
}

export async function collect(
  stream: AsyncIterable<Uint8Array> | Uint8Array[],
  limit: number,
  ifTooLarge: string,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) throw new Error(ifTooLarge);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A `.nov` file, or those in a folder. */
export async function readRuleFiles(path: string): Promise<RuleFile[]> {
  const isFile = (await stat(path).catch(() => undefined))?.isFile();
  const entries = isFile ? [] : await readdir(path, { recursive: true }).catch(() => []);
  // macOS leaves a binary "._" twin beside each file on a foreign disk.
  const paths = isFile
    ? [path]
    : entries.filter((entry) => /(?:^|[\\/])(?!\._)[^\\/]*\.nov$/i.test(entry)).map((entry) => join(path, entry));
  if (paths.length === 0)
    throw new Error(`${path} is neither a .nov file nor a folder that holds one. Check the path.`);
  return Promise.all(paths.sort().map(async (name) => ({ name, source: refuseMisread(await readText(name), name) })));
}
