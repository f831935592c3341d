import { randomUUID } from 'node:crypto';
import { mkdir, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** A reader sees the old file or the new one, never a part. A link and the file's mode are kept. */
export async function writeWhole(path: string, text: string): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const draft = `${target}.${randomUUID()}.tmp`;
  await mkdir(dirname(target), { recursive: true });
  await writeFile(draft, text, { mode: (await stat(target).catch(() => undefined))?.mode });
  await rename(draft, target);
}
