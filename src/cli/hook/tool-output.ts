import { isBase64, isMedia } from '../../text/files';
import type { Decision } from './agent';

/** A file inside a result. Its bytes are absent where the agent gets them by another way. */
export interface Embedded {
  base64?: string;
  type?: string;
}

/**
 * A copy of a tool's result with every string changed. The shape stays, or Claude Code would ignore the copy.
 * `onFile` is told of each document or blob, and may give the plain text that is to take its place.
 */
export function mapTexts(
  value: unknown,
  change: (text: string) => string,
  onFile?: (file: Embedded) => string | undefined,
): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, onFile));
  if (typeof value !== 'object' || value === null) return value;
  const fields = value as Record<string, unknown>;
  const mediaType = fields.mimeType ?? fields.media_type;
  const mayHoldData = /^(?:image|audio|base64)$/.test(String(fields.type)) || mediaType !== undefined;
  const bytesKey = ['base64', 'blob', ...(mayHoldData ? ['data'] : [])].find(
    (key) => typeof fields[key] === 'string' && isBase64(fields[key]),
  );
  const isPicture = [mediaType, fields.type].some((type) => isMedia(String(type)));
  const file = bytesKey && !isPicture ? { base64: String(fields[bytesKey]), type: mediaType?.toString() } : undefined;
  const text = file || fields.type === 'parts' ? onFile?.(file ?? {}) : undefined;
  const copy = Object.fromEntries(
    Object.entries(fields).map(([key, item]) => [
      change(key),
      key === bytesKey ? item : mapTexts(item, change, onFile),
    ]),
  );
  if (text === undefined || !bytesKey) return copy;
  const { [bytesKey]: _bytes, ...rest } = copy;
  return { ...rest, mimeType: 'text/plain', text };
}

export function textsIn(value: unknown, onFile?: (file: Embedded) => undefined): string[] {
  const texts: string[] = [];
  const keep = (text: string): string => {
    texts.push(text);
    return text;
  };
  mapTexts(value, keep, onFile);
  return texts;
}

/** For an agent that takes only a text in a result's place. */
export function asOneText({ context, replacement }: Decision): string {
  const parts = [replacement]
    .flat(2)
    .map((part) => (typeof part === 'object' && part !== null && 'text' in part ? part.text : part));
  const result = parts.filter(Boolean).map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  return [context, 'The tool ran, and this is the rest of its result:', ...result].join('\n\n');
}
