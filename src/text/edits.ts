import type { Span } from '../schema/source';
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

export function editsWithout(text: string, spans: readonly Span[], { marker, keepLines }: WriteOptions): Edit[] {
  if (keepLines) return spans.map((span) => ({ ...span, text: marker + lineBreaksIn(sliceOf(text, span)) }));
  if (marker !== '') return spans.map((span) => ({ ...span, text: marker }));
  let done = 0;
  return spans.map((span, index) => {
    const { start, end } = withWhatIsLeftEmpty(text, span);
    const edit = { start: Math.max(start, done), end: Math.min(end, spans[index + 1]?.start ?? end), text: '' };
    done = edit.end;
    return edit;
  });
}

export function lineBreaksIn(text: string): string {
  return text.replace(/[^\r\n]+/g, '');
}

/** A cut takes its line or paragraph along if nothing else is left of it, and otherwise the space that followed it. */
function withWhatIsLeftEmpty(text: string, span: Span): Span {
  const before = text.slice(Math.max(0, span.start - 200), span.start);
  const lead = before.slice(before.lastIndexOf('\n') + 1);
  const [after = '', lineEnd] = /^ *(\r?\n|$)?/.exec(text.slice(span.end, span.end + 200)) ?? [];
  const spaceBefore = lead.length - lead.trimEnd().length;
  const startsLine = lead.replace(LINE_PREFIX, '') === '';
  if (lineEnd === undefined)
    return { start: span.start, end: span.end + (startsLine || spaceBefore > 0 ? after.length : 0) };
  if (!startsLine) return { start: span.start - spaceBefore, end: span.end };

  const line = { start: span.start - lead.length, end: span.end + after.length };
  const above = /(?:\r?\n)*$/.exec(before.slice(0, before.length - lead.length))?.[0] ?? '';
  const below = /^(?:\r?\n)*/.exec(text.slice(line.end, line.end + 20))?.[0] ?? '';
  if (line.end === text.length)
    return { start: line.start - Math.max(0, above.length - lineEnd.length), end: line.end };
  const standsAlone = line.start === 0 || above.split('\n').length > 2;
  return { start: line.start, end: line.end + (standsAlone ? below.length : 0) };
}
