import { appendFile, mkdir, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { counted } from '../../text/labels';
import { complain } from '../output';
import { statePath } from '../state';

const MAX_BYTES = 5_000_000;

/** Keeps what was cut where the person can have it back. The agent is not told where. */
export async function logWithheld(words: readonly string[], tool: string | undefined): Promise<void> {
  const path = statePath('withheld.jsonl');
  try {
    await mkdir(dirname(path), { recursive: true });
    if (((await stat(path).catch(() => undefined))?.size ?? 0) > MAX_BYTES) await rename(path, `${path}.old`);
    await appendFile(path, `${JSON.stringify({ time: new Date(), tool, words })}\n`, { mode: 0o600 });
    complain(`${counted(words.length, 'passage')} withheld. The words are in ${path}.`);
  } catch (error) {
    complain(`${counted(words.length, 'passage')} withheld. The words could not be kept: ${(error as Error).message}`);
  }
}
