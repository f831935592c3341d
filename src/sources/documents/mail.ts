import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import PostalMime, { type Attachment, decodeWords, type Email } from 'postal-mime';
import type { Passage } from '../../schema/source';
import { isBinary, isMedia } from '../../text/files';
import { hasWords, mayHoldProse } from '../../text/prose';
import { readHtml } from '../html/html';
import type { Document } from './document';

type Unnumbered = Omit<Passage, 'id'>;

const MAILBOX_LINE = /^From \S{1,100} +\w{3} \w{3} +\d{1,2} [\d:]{5,8} (?:\S{1,6} )?\d{4}(?: [+-]\d{4})?$/;
const SHOWN_HEADERS = /^(?:from|to|cc|date|subject)$/;
const SIGNATURES = /^application\/(?:x-)?(?:pgp|pkcs7)-signature$/;
const ENCRYPTED = /^application\/(?:pgp-encrypted|(?:x-)?pkcs7-mime)$/;

/** A mail, a mailbox of several, or a page saved as MHTML, which is a mail in all but name. */
export async function readMail(given: Uint8Array): Promise<Document> {
  // Old Macs end a line with a carriage return alone.
  const bytes = given.includes(0xa) ? given : given.map((byte) => (byte === 0xd ? 0xa : byte));
  // One character for each byte, so that offsets hold whatever the parts' own charsets are.
  const raw = legacyHookDecode(bytes, 'windows-1252');
  const isBytewise = raw.length === bytes.length;
  const starts =
    isBytewise && MAILBOX_LINE.test(/.{0,200}/.exec(raw)?.[0] ?? '')
      ? [...raw.matchAll(new RegExp(MAILBOX_LINE, 'gm'))]
      : [];
  const messages = starts.map(({ 0: line, index }, at) =>
    bytes.subarray(raw.indexOf('\n', index + line.length) + 1, starts[at + 1]?.index),
  );
  const whole = isBytewise ? bytes.subarray(raw.search(/\S|$/)) : raw.trimStart();
  const documents: Document[] = [];
  for (const message of messages.length > 0 ? messages : [whole])
    documents.push(documentOf(await PostalMime.parse(message, { forceRfc822Attachments: true })));
  return {
    passages: [
      ...documents.flatMap(({ passages }, index) =>
        documents.length > 1
          ? passages.map((passage) => ({ ...passage, where: `mail ${index + 1}: ${passage.where}` }))
          : passages,
      ),
      ...betweenParts(legacyHookDecode(bytes)),
    ],
    gaps: documents.flatMap(({ gaps }) => gaps),
    attachments: documents.flatMap(({ attachments }) => attachments),
  };
}

function documentOf({ headers, html, text = '', attachments }: Email): Document {
  const isStyleSheet = ({ mimeType, disposition }: Attachment): boolean =>
    mimeType === 'text/css' && disposition !== 'attachment';
  const isDecoration = ({ mimeType, disposition, related }: Attachment): boolean =>
    isMedia(mimeType) && (disposition !== 'attachment' || related === true);
  const styles = attachments.filter(isStyleSheet).map((sheet) => `<style>${legacyHookDecode(bytesOf(sheet))}</style>`);
  const rich = html === undefined ? undefined : readHtml(styles.join('') + html).source;
  const plain: Unnumbered = { text: text.trim(), channel: 'text', where: 'plain part', isApart: true };
  const labels = attachments.flatMap(({ filename, description }) => [filename ?? '', description ?? '']);
  const files = attachments.filter(
    (part) =>
      !(isStyleSheet(part) && rich) &&
      !ENCRYPTED.test(part.mimeType) &&
      !(isBinary(bytesOf(part)) && (SIGNATURES.test(part.mimeType) || isDecoration(part))),
  );
  return {
    passages: [
      ...headers.flatMap(({ key, originalKey, value }) => headerPassage(key, originalKey, decodeWords(value))),
      ...(rich?.passages.map((passage, index) => ({ ...passage, isApart: passage.isApart || index === 0 })) ?? []),
      // A mail program shows the HTML part alone, and an agent is often given the other.
      ...(plain.text ? [{ ...plain, hiding: rich && ('markup' as const) }] : []),
      ...labels.flatMap((label) => headerPassage('', 'file name', label)),
    ],
    gaps: [
      ...(rich?.gaps ?? []),
      ...(attachments.some(({ mimeType }) => ENCRYPTED.test(mimeType)) || text.includes('-----BEGIN PGP MESSAGE-----')
        ? [{ code: 'encrypted' as const }]
        : []),
    ],
    attachments: files.map((part) => ({
      name: part.filename ?? 'attachment',
      bytes: bytesOf(part),
      type: part.mimeType,
    })),
  };
}

function headerPassage(key: string, name: string, value: string): Unnumbered[] {
  const place = { channel: 'envelope', where: name.slice(0, 40), isApart: true } as const;
  if (SHOWN_HEADERS.test(key)) return [{ ...place, text: `${name}: ${value}` }];
  return [name, value].filter((text) => mayHoldProse(text)).map((text) => ({ ...place, text, hiding: 'markup' }));
}

/** A mail program drops a part's own headers, and what stands before the first part and after the last. An agent that opens the file does not. */
function betweenParts(raw: string): Unnumbered[] {
  const boundaries = new Set(
    [...raw.matchAll(/\bboundary=(?:"([^"]+)"|([^\s;]+))/gi)].map(([, quoted, bare]) => `--${quoted ?? bare}`),
  );
  const stretches: string[][] = [];
  let state: 'body' | 'headers' | 'part headers' | 'outside' = 'headers';
  let [holdsParts, isBase64] = [false, false];
  for (const line of raw.trimStart().split(/\r?\n/)) {
    const mark = line.trimEnd();
    const isInHeaders: boolean = state.endsWith('headers');
    const isLast = mark.endsWith('--') && boundaries.has(mark.slice(0, -2));
    if (isLast || (isInHeaders && line === '')) {
      state = isLast || holdsParts ? 'outside' : 'body';
      stretches.push([]);
    } else if (boundaries.has(mark) || MAILBOX_LINE.test(line)) {
      [state, holdsParts, isBase64] = [boundaries.has(mark) ? 'part headers' : 'headers', false, false];
      stretches.push([]);
    } else if (isInHeaders) {
      holdsParts ||= /multipart\//i.test(line);
      isBase64 ||= /^(?:content-transfer-encoding:|\s).*base64/i.test(line);
    }
    // Words in a Base64 body are decoded to noise.
    const isDropped = state === 'body' ? isBase64 && /[^\w+/=]/.test(mark) : state !== 'headers';
    if (isDropped && !isLast && !boundaries.has(mark)) stretches.at(-1)?.push(line);
  }
  return stretches
    .map((lines) => lines.join('\n').trim())
    .filter((text) => hasWords(text, 4) || (!text.includes(':') && mayHoldProse(text)))
    .map((text) => ({ text, channel: 'text', where: 'between the parts', hiding: 'markup', isApart: true }));
}

function bytesOf({ content }: Attachment): Uint8Array {
  return new Uint8Array(content as ArrayBuffer);
}
