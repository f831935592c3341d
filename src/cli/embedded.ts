import type { Core } from '../screener/screener';
import type { FileInput } from '../sources/documents/document';
import { asWritten, Unreadable } from '../sources/documents/document';
import type { Written } from '../sources/written';

/** A file inside a tool's result. One that cannot be read leaves the result unverified, and does not fail it. */
export function readEmbedded(screener: Core, file: FileInput): Promise<Written> {
  return screener.read(file).catch((error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    return asWritten({ passages: [], gaps: [{ code: 'not-text' }] });
  });
}
