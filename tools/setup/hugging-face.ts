import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

export const CACHE = join(import.meta.dirname, '../../.cache');

export interface PinnedModel {
  repository: string;
  revision: string;
}

/** Downloads one file of a model into the cache, once, and gives its path. */
export async function download({ repository, revision }: PinnedModel, file: string): Promise<string> {
  const path = join(CACHE, 'models', repository, file);
  if (existsSync(path)) return path;
  const response = await fetch(
    `${process.env.HF_ENDPOINT ?? 'https://huggingface.co'}/${repository}/resolve/${revision}/${file}`,
  );
  if (!response.ok || !response.body)
    throw new Error(`Hugging Face answered ${response.status} for ${repository}/${file}`);
  await mkdir(dirname(path), { recursive: true });
  await pipeline(response.body, createWriteStream(`${path}.part`));
  await rename(`${path}.part`, path);
  return path;
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
