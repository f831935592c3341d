import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { isBinary, isMedia } from '../../text/files';
import { type FileInput, Unreadable } from './document';

export type Format = 'pdf' | 'word' | 'sheets' | 'slides' | 'encrypted' | 'mail' | 'html' | 'text';

/** It covers all that `decodeBytes` looks at to refuse a file. */
const HEAD_BYTES = 16_384;
const WHOLE_PAGE = /^\s*<(?:!doctype html|html)[\s>]/i;
const MAIL_HEADERS =
  /^\s*(?:From .*\r?\n)?(?:(?:[\w-]+:|[ \t]).*(?:\r\n|\r(?!\n)|\n))*?(?:MIME-Version|Content-Transfer-Encoding):/i;
/** These are written in letters, but their words are not there to be read as they stand. */
const CODED_AS_TEXT: [RegExp, string][] = [
  [/^\s*\{\\rtf/, 'an RTF file'],
  [/^%!PS/, 'a PostScript file'],
];
/** A name in the container that Office puts an encrypted file in, as UTF-16. */
const ENCRYPTED_PACKAGE = [...'EncryptedPackage'].join('\0');

export function isWholePage(text: string): boolean {
  return WHOLE_PAGE.test(text);
}

/** By a file's content first, and then by its type and name. Throws for a format that we cannot read. */
export async function formatOf({ bytes, name, type = '' }: FileInput): Promise<Format> {
  const head = legacyHookDecode(bytes.subarray(0, HEAD_BYTES));
  if (/^\s*%PDF-/.test(head) || (/\.pdf$/i.test(name) && head.slice(0, 1024).includes('%PDF-'))) return 'pdf';
  if (bytes.length === 0 && /\.(?:pdf|docx|xlsx|pptx)$/i.test(name)) throw new Unreadable('damaged', 'is empty');
  const coded = CODED_AS_TEXT.find(([start]) => start.test(head));
  if (coded) throw new Unreadable('format', `is ${coded[1]}, which cannot be read`);
  if (
    /\.(?:eml|mbox|mht|mhtml)$/i.test(name) ||
    /^(?:message\/rfc822|multipart\/)/i.test(type) ||
    // A page or a README could pose as a mail, to have its words taken for a picture's.
    (MAIL_HEADERS.test(head) && !/^text\/(?!plain)/i.test(type) && !/\.(?!txt$)[a-z]{1,5}$/i.test(name))
  )
    return 'mail';
  // A text in an old charset is no UTF-8 either, so that alone does not make a file binary.
  const known = /[\0\ufffd]/.test(head) ? await (await import('file-type')).fileTypeFromBuffer(bytes) : undefined;
  if (known && /^(?:doc|dot)[xm]$/.test(known.ext)) return 'word';
  if (known && /^xl[st][xm]$/.test(known.ext)) return 'sheets';
  if (known && /^p(?:pt|ps|ot)[xm]$/.test(known.ext)) return 'slides';
  if (known?.ext === 'cfb' && new TextDecoder().decode(bytes).includes(ENCRYPTED_PACKAGE)) return 'encrypted';
  if (known && head.includes('\0')) throw refusalOf(known, bytes);
  if (head.includes('\0')) throw new Unreadable('format', 'is not text, nor a format that can be read');
  return /\.x?html?$/i.test(name) || /^(?:text\/|application\/x)html/i.test(type) || isWholePage(head)
    ? 'html'
    : 'text';
}

function refusalOf({ ext, mime }: { ext: string; mime: string }, bytes: Uint8Array): Unreadable {
  const kind = ext === 'cfb' ? 'an old Office or Outlook file' : `a file of type ${ext.toUpperCase()}`;
  return new Unreadable(isMedia(mime) && isBinary(bytes) ? 'media' : 'format', `is ${kind}, which cannot be read`);
}
