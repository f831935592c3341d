import * as z from 'zod';
import { decodeBytes } from '../text/files';
import { isJson, readJson } from './json';
import { isSnapshot, readSnapshot } from './snapshot';
import { readText } from './text';
import type { Written } from './written';

/** Plain text, Markdown or JSON; a page's markup; or a file, whose name helps to tell its format. */
const inputSchema = z.union([
  z.string(),
  z.object({ html: z.string() }),
  z.object({ bytes: z.instanceof(Uint8Array), name: z.string().default('The file') }),
]);

const WHOLE_PAGE = /^\s*<(?:!doctype html|html)[\s>]/i;

/** Gives an input to the reader for its format. */
export async function read(given: unknown): Promise<Written> {
  const input = inputSchema.safeParse(given).data;
  if (input === undefined)
    throw new TypeError(
      'Page Canary cannot screen that value. Give a string, { html: string } or { bytes: Uint8Array, name: string }.',
    );
  if (typeof input === 'string') return WHOLE_PAGE.test(input) ? read({ html: input }) : readString(input);
  if ('html' in input) return (await import('./html/html')).readHtml(input.html);

  const { text, isLossy } = decodeBytes(input.bytes, input.name);
  if (text.startsWith('%PDF-'))
    throw new Error(`${input.name} is a PDF, which cannot be read. Save its text and screen that.`);
  const written = await read(/\.x?html?$/i.test(input.name) ? { html: text } : text);
  if (isLossy) written.source.gaps.push({ code: 'not-utf8' });
  return written;
}

export function readString(text: string): Written {
  return isJson(text) ? readJson(text) : isSnapshot(text) ? readSnapshot(text) : readText(text);
}
