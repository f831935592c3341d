import { type Node, parseTree } from 'jsonc-parser';
import type { Span } from '../../schema/source';
import type { Edit } from '../../text/edits';
import { isBase64, isMedia, isUtf8 } from '../../text/files';

/** A string of a JSON text, with its place there, quotation marks included. */
export interface Field extends Span {
  text: string;
  /** The keys that lead to it, joined by slashes. */
  path: string;
  /** For a file that is sent as Base64: its media type, and where that and its own key stand. */
  blob?: { type?: string; typeAt?: Span; keyAt: Span };
}

const MIN_CHARACTERS = 10;
/** Words joined by underscores are valid Base64 too, so a short picture is also read as it is written. */
const MAX_AS_TEXT = 4000;

/**
 * Every string that could say something, names of keys too, wherever it stands: so a tool, a field or a version of a
 * protocol that we do not know is screened as well. Pictures and sound are left out.
 */
export function fieldsOf(json: string): Field[] {
  const fields: Field[] = [];
  const visit = (node: Node, path: string, key?: Node): void => {
    for (const child of node.children ?? []) {
      const [name, value] = child.type === 'property' ? (child.children ?? []) : [undefined, child];
      if (name) visit(name, `${path}/`);
      const step = name && encodeURIComponent(name.value.toWellFormed());
      if (value) visit(value, [path, step].filter(Boolean).join('/'), name);
    }
    if (node.type !== 'string') return;
    const file = key && blobAt(key, node.value);
    // A media type is only a claim, and a model that is shown Base64 can read it.
    const isPicture = file && isMedia(file.type ?? '') && !isText(Buffer.from(node.value, 'base64'));
    if (isPicture && node.value.length > MAX_AS_TEXT) return;
    const blob = isPicture ? undefined : file;
    if (blob || node.value.length >= MIN_CHARACTERS) fields.push({ ...spanOf(node), text: node.value, path, blob });
  };
  const root = parseTree(json);
  if (root) visit(root, '');
  return fields;
}

/** The strings of a value that could say something. */
export function textsIn(value: unknown): string[] {
  return fieldsOf(JSON.stringify(value ?? null)).map(({ text }) => text);
}

/** A document that had cuts goes on as its text: in Base64 as it came, or `asText` where no client would decode that. */
export function editsFor({ start, end, blob }: Field, text: string, isExtracted = false, asText = false): Edit[] {
  const isEncoded = blob && !asText;
  const edits = [{ start, end, text: JSON.stringify(isEncoded ? Buffer.from(text).toString('base64') : text) }];
  if (blob && asText) edits.push({ ...blob.keyAt, text: '"text"' });
  if (isExtracted && blob?.typeAt) edits.push({ ...blob.typeAt, text: '"text/plain"' });
  return edits;
}

function blobAt(key: Node, value: string): Field['blob'] {
  if (!/^(?:base64|blob|data)$/.test(key.value) || /^[\da-f]*$/.test(value) || !isBase64(value)) return undefined;
  const sibling = (name: RegExp): Node | undefined =>
    key.parent?.parent?.children?.find(({ children }) => name.test(children?.[0]?.value))?.children?.[1];
  const [mediaType, kind] = [sibling(/^(?:mimeType|media_type)$/), String(sibling(/^type$/)?.value)];
  if (key.value === 'data' && !mediaType && !/^(?:image|audio|base64|blob)$/.test(kind)) return undefined;
  const type = mediaType ? String(mediaType.value) : isMedia(kind) ? kind : undefined;
  return { type, typeAt: mediaType && spanOf(mediaType), keyAt: spanOf(key) };
}

function isText(bytes: Buffer): boolean {
  return !bytes.includes(0) && isUtf8(bytes);
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}
