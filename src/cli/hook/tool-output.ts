import type { Decision } from './agent';

/** For an agent that takes only a text in a result's place. */
export function asOneText({ context, replacement }: Decision): string {
  const parts = [replacement]
    .flat(2)
    .map((part) => (typeof part === 'object' && part !== null && 'text' in part ? part.text : part));
  const result = parts.filter(Boolean).map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  return [context, 'The tool ran, and this is the rest of its result:', ...result].join('\n\n');
}
