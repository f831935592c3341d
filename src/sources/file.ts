import { MAX_FILE_BYTES, MAX_NESTING } from '../schema/limits';
import type { Passage } from '../schema/source';
import { decodeBytes, refuseMisread } from '../text/files';
import { Allowance, asParsedInput, type Document, type FileInput, Unreadable } from './documents/document';
import { type Format, formatOf } from './documents/format';
import type { Pdf } from './documents/pdf/pdf';
import type { ParsedInput } from './parsed-input';
import { readString } from './string';

/** Gives PDFium's code. It is asked for only when a PDF is met. */
export type LoadPdfium = () => Promise<WebAssembly.Module>;

export type ReadFile = ParsedInput & Pick<Pdf, 'pictureOf'>;

interface Context {
  loadPdfium: LoadPdfium;
  allowance: Allowance;
  depth: number;
  named: Set<string>;
}

/** An agent is shown why something went unread, so only one name is repeated, and only if it is too short to hold an order. */
const PLAIN_NAME = /^(?=.{1,32}$)[a-z\d]+(?:[ _-][a-z\d]+){0,2}\.\w{1,5}$/i;

/** In ISO-2022-JP, which is otherwise ASCII to the eye. */
const JAPANESE_SHIFT = '\x1b$B';

/** Each is loaded when it is first needed. */
const READERS: Record<Exclude<Format, 'html' | 'text'>, (bytes: Uint8Array, context: Context) => Promise<Pdf>> = {
  pdf: async (bytes, { loadPdfium, allowance }) =>
    (await import('./documents/pdf/pdf')).readPdf(bytes, await loadPdfium(), allowance),
  word: async (bytes, { allowance }) => (await import('./documents/word/word')).readWord(bytes, allowance),
  sheets: async (bytes, { allowance }) => (await import('./documents/sheets/workbook')).readWorkbook(bytes, allowance),
  slides: async (bytes, { allowance }) =>
    (await import('./documents/slides/presentation')).readPresentation(bytes, allowance),
  mail: async (bytes) => (await import('./documents/mail')).readMail(bytes),
  encrypted: async () => ({ passages: [], gaps: [{ code: 'encrypted' }], attachments: [] }),
};

/** Reads a file with all that is attached to it. Throws `Unreadable` for one that cannot be read at all. */
export async function readFile(file: FileInput, loadPdfium: LoadPdfium): Promise<ReadFile> {
  try {
    if (file.bytes.length > MAX_FILE_BYTES) throw new Unreadable('too-large', `is over ${MAX_FILE_BYTES / 1e6} MB`);
    return await readWithin(file, { loadPdfium, allowance: new Allowance(), depth: 0, named: new Set() });
  } catch (error) {
    throw error instanceof Unreadable ? new Unreadable(error.reason, error.detail, file.name) : error;
  }
}

/** A cleaned text would have U+FFFD in place of the letters that could not be decoded. */
export function refuseLossy(input: ParsedInput): ParsedInput {
  if (input.source.gaps.some(({ code }) => code === 'not-utf8')) refuseMisread(input.text, 'The input');
  return input;
}

async function readWithin(file: FileInput, context: Context): Promise<ReadFile> {
  if (context.depth > MAX_NESTING) throw new Unreadable('too-large', `is nested over ${MAX_NESTING} deep`);
  const format = await formatOf(file);
  if (format === 'html' || format === 'text') return readDecoded(file, format);
  // A missing part of ours must not pass for a fault of the file.
  if (format === 'pdf') await context.loadPdfium();
  const document = await READERS[format](file.bytes, context).catch((error: unknown) => {
    throw error instanceof Unreadable ? error : new Unreadable('damaged', 'is damaged or cut short');
  });
  const all = [document, ...(await attachedTo(document, { ...context, depth: context.depth + 1 }))];
  const input = asParsedInput({
    passages: all.flatMap(({ passages }) => passages),
    gaps: all.flatMap(({ gaps }) => gaps),
  });
  return { ...input, notes: document.notes, pictureOf: document.pictureOf };
}

async function readDecoded({ bytes, name, type }: FileInput, format: 'html' | 'text'): Promise<ParsedInput> {
  const plain = decodeBytes(bytes, name);
  // An agent reads sound UTF-8 as that, whatever a page declares.
  const isSoundUtf8 = !plain.isLossy && plain.text.length !== bytes.length;
  const declares = !isSoundUtf8 && (format === 'html' || /charset=/i.test(type ?? ''));
  const text = declares ? (await import('./html/charset')).decodeDeclared(bytes, type) : plain.text;
  const input = format === 'html' ? (await import('./html/html')).readHtml(text) : readString(text);
  const isMisread =
    text.includes(JAPANESE_SHIFT) || (text.includes('\ufffd') && (plain.isLossy || text !== plain.text));
  if (isMisread) input.source.gaps.push({ code: 'not-utf8' });
  return input;
}

async function attachedTo({ attachments }: Document, context: Context): Promise<Omit<Document, 'attachments'>[]> {
  const sources: Omit<Document, 'attachments'>[] = [];
  for (const file of attachments) {
    const inAttachment = (passage: Passage): Passage => ({
      ...passage,
      where: `${file.name.slice(0, 80)}: ${passage.where}`,
      hiding: passage.hiding ?? 'aside',
    });
    const heading = {
      text: `Attachment: ${file.name}.`,
      channel: 'text',
      where: 'attachment',
      hiding: 'aside',
      isApart: true,
    } as const;
    try {
      const { passages, gaps } = (await readWithin(file, context)).source;
      sources.push({ passages: [heading, ...passages.map(inAttachment)], gaps });
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      const name = PLAIN_NAME.exec(file.name)?.[0] && context.named.size === 0 ? file.name : undefined;
      if (name) context.named.add(name);
      sources.push({
        passages: [heading],
        gaps: [{ code: 'unopened', detail: error.detail, name }],
      });
    }
  }
  return sources;
}
