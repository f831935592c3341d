import { isUtf8 } from 'node:buffer';
import { findNodeAtLocation, type Node } from 'jsonc-parser';
import type { Source, Span } from '../../schema/source';

/** A string of a message, with its place in the line, quotation marks included. */
export interface Field extends Span {
  text: string;
  origin: Source['origin'];
  /** It is sent as Base64. */
  isBlob?: boolean;
}

/** The server's own machinery: it must come back unchanged, and no model is shown it. */
const OPAQUE =
  /^(?:jsonrpc|id|method|(?:result|params)\/(?:nextCursor|requestState|progressToken|protocolVersion|taskId))$/;
/** Giving orders is the job of these. The result of a tool is under none of them. */
const INSTRUCTIONS =
  /^(?:result\/(?:tools|prompts|instructions|serverInfo|description|messages|inputRequests)|params\/(?:systemPrompt|messages|tools))(?:\/|$)/;
const MEDIA = /^(?:image|audio|video|font)\/(?!svg)/;
const MIN_CHARACTERS = 10;

/**
 * Every string that could say something, names of keys too, wherever it stands: so a field or a version of the
 * protocol that we do not know is screened as well. `hasUnread` tells of a document that is not text.
 */
export function fieldsOf(message: Node): { fields: Field[]; hasUnread: boolean } {
  const fields: Field[] = [];
  let hasUnread = false;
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
    const mimeType = holder && findNodeAtLocation(holder, ['mimeType'])?.value;
    const isBytes =
      /\/(?:content\/data|(?:resource|contents)\/blob)$/.test(path) &&
      !path.includes('structuredContent') &&
      !node.value.includes(' ');
    if (!isBytes) fields.push(field);
    else if (!MEDIA.test(String(mimeType))) {
      const bytes = Buffer.from(node.value, 'base64');
      if (isUtf8(bytes) && !/^%PDF|\0/.test(String(bytes)))
        fields.push({ ...field, text: String(bytes), isBlob: true });
      else hasUnread = true;
    }
  };
  visit(message, '');
  return { fields, hasUnread };
}

export function writtenAs({ isBlob }: Field, text: string): string {
  return JSON.stringify(isBlob ? Buffer.from(text).toString('base64') : text);
}
