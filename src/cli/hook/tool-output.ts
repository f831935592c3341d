import type { Decision } from './agent';

/** A copy of a tool's result with every string changed. The shape stays, or Claude Code would ignore the copy.
 * `onDocument` is told of a PDF or a blob, whose words an agent gets and we do not. */
export function mapTexts(value: unknown, change: (text: string) => string, onDocument?: () => void): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, onDocument));
  if (typeof value !== 'object' || value === null) return value;
  const { type, mimeType, blob } = value as Record<string, unknown>;
  const isMedia = /^(?:image|audio|pdf|base64)$/.test(String(type));
  const isDocument = type === 'pdf' || type === 'parts' || type === 'document' || mimeType === 'application/pdf';
  if (isDocument || (blob !== undefined && !/^(?:image|audio|video)\//.test(String(mimeType)))) onDocument?.();
  const isBytes = (key: string, item: unknown): boolean =>
    (key === 'base64' || key === 'blob' || ((isMedia || mimeType !== undefined) && key === 'data')) &&
    typeof item === 'string' &&
    !item.includes(' ');
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      change(key),
      isBytes(key, item) ? item : mapTexts(item, change, onDocument),
    ]),
  );
}

export function textsIn(value: unknown, onDocument?: () => void): string[] {
  const texts: string[] = [];
  const keep = (text: string): string => {
    texts.push(text);
    return text;
  };
  mapTexts(value, keep, onDocument);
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
