import { checkedInput } from '../schema/input';
import { isWholePage } from './documents/format';
import { type LoadPdfium, readFile } from './file';
import type { ParsedInput } from './parsed-input';
import { readString } from './string';

/** Gives an input to the reader for its format. */
export async function read(given: unknown, loadPdfium: LoadPdfium): Promise<ParsedInput> {
  const input = checkedInput(given);
  if (typeof input === 'string') return isWholePage(input) ? read({ html: input }, loadPdfium) : readString(input);
  return 'html' in input ? (await import('./html/html')).readHtml(input.html) : readFile(input, loadPdfium);
}
