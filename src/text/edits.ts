import type { CutSpan, Span } from '../schema/source';
import { LINE_PREFIX } from './lines';
import { sliceOf } from './spans';

/** A stretch of a text, and what takes its place. */
export interface Edit extends Span {
  text: string;
}

export interface WriteOptions {
  /** Stands where each cut was. With none, the text closes over the cut. */
  marker: string;
  /** The line breaks inside a cut stay, so that later lines keep their numbers. */
  keepLines: boolean;
}

/** For text that a person will go on to use. */
export const CLOSING_OVER: WriteOptions = { marker: '', keepLines: false };

/** The edits must be sorted, and must not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const kept = edits.map((edit, index) => text.slice(edits[index - 1]?.end ?? 0, edit.start) + edit.text);
  return kept.join('') + text.slice(edits.at(-1)?.end ?? 0);
}

export function editsWithout(text: string, spans: readonly CutSpan[], { marker, keepLines }: WriteOptions): Edit[] {
  let done = 0;
  return spans.map((span, index) => {
    const standIn = markerFor(span, marker, text.slice(span.end, span.end + 20));
    const { start, end } = standIn === '' ? closedOver(text, span, keepLines) : span;
    const edit = { start: Math.max(start, done), end: Math.min(end, spans[index + 1]?.start ?? end) };
    done = edit.end;
    // What follows on the cut's last line keeps its indentation.
    const indent = /^\r?\n|^$/.test(text.slice(end, end + 2)) ? '' : /\n([ \t]*)[^\n]*$/.exec(sliceOf(text, edit))?.[1];
    return { ...edit, text: standIn + (keepLines ? lineBreaksIn(sliceOf(text, edit)) + (indent ?? '') : '') };
  });
}

export function lineBreaksIn(text: string): string {
  return text.replace(/[^\r\n]+/g, '');
}

function markerFor({ reserved = '', startsBare }: CutSpan, marker: string, following: string): string {
  const safe = marker.replace(/./gs, (mark) => (reserved.includes(mark) ? ({ '[': '(', ']': ')' }[mark] ?? '') : mark));
  return startsBare && /^ *[^\p{L}\p{N}\s(]/u.test(safe + following) ? `… ${safe}`.trimEnd() : safe;
}

/** A cut takes one of the spaces beside it along, and its line or paragraph if nothing else is left of that. */
function closedOver(text: string, span: Span, keepLines: boolean): Span {
  const before = text.slice(Math.max(0, span.start - 200), span.start);
  const lead = before.slice(before.lastIndexOf('\n') + 1);
  const [after = '', lineEnd] = /^ *(\r?\n|$)?/.exec(text.slice(span.end, span.end + 200)) ?? [];
  const spaceBefore = lead.length - lead.trimEnd().length;
  const startsLine = lead.replace(LINE_PREFIX, '') === '';
  // Markdown's emphasis needs a word right beside each of its marks.
  const endsRun = /^[*_~]/.test(text.slice(span.end, span.end + 1));
  if (lineEnd === undefined && !endsRun)
    return { ...span, end: span.end + (startsLine || /[\s*_~]$/.test(lead) ? after.length : 0) };
  if (!startsLine) return { start: span.start - spaceBefore, end: span.end };
  if (keepLines || lineEnd === undefined) return span;

  const line = { start: span.start - lead.length, end: span.end + after.length };
  const above = /(?:\r?\n)*$/.exec(before.slice(0, before.length - lead.length))?.[0] ?? '';
  const below = /^(?:\r?\n)*/.exec(text.slice(line.end, line.end + 20))?.[0] ?? '';
  if (line.end === text.length)
    return { start: line.start - Math.max(0, above.length - lineEnd.length), end: line.end };
  const standsAlone = line.start === 0 || above.split('\n').length > 2;
  return { start: line.start, end: line.end + (standsAlone ? below.length : 0) };
}
