import { findNodeAtLocation, type Node } from 'jsonc-parser';
import type { Source, Span } from '../../schema/source';
import type { Edit } from '../../text/edits';
import { isBase64, isMedia } from '../../text/files';
import type { Change, Item } from './clean';

/** A string of a message, with its place in the line, quotation marks included. */
export interface Field extends Span {
  text: string;
  origin: Source['origin'];
  /** For a file that is sent as Base64: its media type, and where that stands in the line. */
  blob?: { type?: string; typeAt?: Span };
}

/** The server's own machinery: it must come back unchanged, and no model is shown it. */
const OPAQUE =
  /^(?:jsonrpc|id|method|(?:result|params)\/(?:nextCursor|requestState|progressToken|protocolVersion|taskId))$/;
/** Giving orders is the job of these. The result of a tool is under none of them. */
const INSTRUCTIONS =
  /^(?:result\/(?:tools|prompts|instructions|serverInfo|description|messages|inputRequests)|params\/(?:systemPrompt|messages|tools))(?:\/|$)/;
const MIN_CHARACTERS = 10;

/**
 * Every string that could say something, names of keys too, wherever it stands: so a field or a version of the
 * protocol that we do not know is screened as well.
 */
export function fieldsOf(message: Node): Field[] {
  const fields: Field[] = [];
  const visit = (node: Node, path: string, holder?: Node): void => {
    if (OPAQUE.test(path)) return;
    for (const child of node.children ?? []) {
      const [key, value] = child.type === 'property' ? (child.children ?? []) : [undefined, child];
      if (key) visit(key, `${path}/`);
      if (value)
        visit(value, key ? [path, encodeURIComponent(key.value.toWellFormed())].filter(Boolean).join('/') : path, node);
    }
    if (node.type !== 'string' || node.value.length < MIN_CHARACTERS) return;
    // A resource is an outsider's text, also inside a prompt.
    const origin = INSTRUCTIONS.test(path) && !path.includes('/resource/') ? 'instructions' : undefined;
    const field = { start: node.offset, end: node.offset + node.length, text: node.value, origin } as const;
    const typeNode = holder && findNodeAtLocation(holder, ['mimeType']);
    const type = typeNode && String(typeNode.value);
    const isBytes =
      /\/(?:content\/data|(?:resource|contents)\/blob)$/.test(path) &&
      !path.includes('structuredContent') &&
      isBase64(node.value);
    if (!isBytes) fields.push(field);
    else if (!isMedia(type ?? ''))
      fields.push({
        ...field,
        blob: { type, typeAt: typeNode && { start: typeNode.offset, end: typeNode.offset + typeNode.length } },
      });
  };
  visit(message, '');
  return fields;
}

/** What a field is screened as. */
export function itemOf({ text, blob }: Field): Item {
  return blob
    ? { key: text, file: { bytes: Buffer.from(text, 'base64'), name: 'resource', type: blob.type } }
    : { key: text };
}

/** A document that had cuts goes on as its text. */
export function editsFor({ start, end, blob }: Field, { text, isExtracted }: Change): Edit[] {
  const content = { start, end, text: JSON.stringify(blob ? Buffer.from(text).toString('base64') : text) };
  return isExtracted && blob?.typeAt ? [content, { ...blob.typeAt, text: '"text/plain"' }] : [content];
}
