import * as z from 'zod';
import { isWholePage } from './documents/format';
import { type LoadPdfium, readFile } from './file';
import type { ParsedInput } from './parsed-input';
import { readString } from './string';

/** Plain text, Markdown or JSON; a page's markup; or a file, whose name and type help to tell its format. */
const inputSchema = z.union([
  z.string(),
  z.object({ html: z.string() }),
  z.object({ bytes: z.instanceof(Uint8Array), name: z.string().default('The file'), type: z.string().optional() }),
]);

/** Gives an input to the reader for its format. */
export async function read(given: unknown, loadPdfium: LoadPdfium): Promise<ParsedInput> {
  const input = inputSchema.safeParse(given).data;
  if (input === undefined)
    throw new TypeError(
      'Page Canary cannot screen that value. Give a string, { html: string } or { bytes: Uint8Array, name: string }.',
    );
  if (typeof input === 'string') return isWholePage(input) ? read({ html: input }, loadPdfium) : readString(input);
  return 'html' in input ? (await import('./html/html')).readHtml(input.html) : readFile(input, loadPdfium);
}
