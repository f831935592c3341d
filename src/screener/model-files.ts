import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { crc32, gunzip } from 'node:zlib';
import * as z from 'zod';

/** The build puts the rules and the models beside the bundle. */
export const INSTALLED = import.meta.dirname;
/** The build lists each model file here. Damaged weights may well load, and would call everything clean. */
export const CHECKSUMS_FILE = 'checksums.json';

export function modelChecksums(): Record<string, number> {
  try {
    return z.record(z.string(), z.int()).parse(JSON.parse(readFileSync(join(INSTALLED, CHECKSUMS_FILE), 'utf8')));
  } catch {
    throw damaged(CHECKSUMS_FILE);
  }
}

export async function readModelFile(path: string): Promise<Uint8Array> {
  return inflated(path, await readChecked(path));
}

/** Throws for the first file that is missing or damaged. */
export async function checkModelFiles(): Promise<void> {
  for (const path of Object.keys(modelChecksums())) await readChecked(path);
}

export async function inflated(path: string, bytes: Buffer): Promise<Uint8Array> {
  if (!path.endsWith('.gz')) return bytes;
  // A gzip file ends with its inflated size. With room for all of it, nothing is copied.
  return promisify(gunzip)(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 });
}

async function readChecked(path: string): Promise<Buffer> {
  const bytes = await readFile(join(INSTALLED, 'models', path)).catch(() => undefined);
  if (!bytes || crc32(bytes) !== modelChecksums()[path]) throw damaged(`models/${path}`);
  return bytes;
}

function damaged(path: string): Error {
  return new Error(`The file ${path} is missing or damaged. Install Page Canary again.`);
}
