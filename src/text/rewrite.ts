import type { Span } from '../schema/source';
import { firstIndex, matchesOf } from './spans';

/** Text that remembers where each part of it came from. */
export interface Mapped {
  text: string;
  toSource(span: Span): Span;
}

interface Edit {
  from: Span;
  to: Span;
}

export function unchanged(text: string): Mapped {
  return { text, toSource: (span) => span };
}

/**
 * `String.replace` that keeps offsets. Rewriting "a%20b" to "a b" records one edit, from 1-4 to 1-2,
 * so "b" at 2-3 maps back to 4-5, and a span that touches the space takes all of "%20".
 */
export function rewrite(input: Mapped, pattern: RegExp, replace: (match: string, index: number) => string): Mapped {
  const source = input.text;
  const edits: Edit[] = [];
  let text = '';
  let done = 0;
  for (const { 0: match, index } of matchesOf(pattern, source)) {
    const replacement = replace(match, index);
    if (replacement === match) continue;
    text += source.slice(done, index);
    done = index + match.length;
    if (replacement.length !== 1 || match.length !== 1)
      edits.push({
        from: { start: index, end: done },
        to: { start: text.length, end: text.length + replacement.length },
      });
    text += replacement;
  }
  if (done === 0) return input;
  text += source.slice(done);
  if (edits.length === 0) return { text, toSource: input.toSource };
  return {
    text,
    toSource: (span) => {
      const start = sourceOfCharacter(edits, span.start).start;
      return input.toSource({ start, end: Math.max(start, sourceOfCharacter(edits, span.end - 1).end) });
    },
  };
}

function sourceOfCharacter(edits: readonly Edit[], offset: number): Span {
  const edit = edits[firstIndex(edits.length, (index) => (edits[index] as Edit).to.start > offset) - 1];
  if (edit && offset < edit.to.end) return edit.from;
  const start = edit ? edit.from.end + offset - edit.to.end : offset;
  return { start, end: start + 1 };
}
