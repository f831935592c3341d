import type { CutSpan, Span } from '../../schema/source';
import { applyEdits } from '../edits';
import { contains, firstIndex, hull, overlapping, sliceOf } from '../spans';

/** In a masked text these stand for syntax that ends a value, and for syntax inside a sentence. */
export const SEPARATOR = '\x1f';
export const INLINE = '\x1e';

/** A stretch of a data format that may hold words. */
export interface Value extends Span {
  /** Characters that cannot stand in it as they are. */
  reserved?: string;
  /** It has no quotation marks, so its first character decides how it is read. */
  isBare?: boolean;
}

/** Emphasis, a code span or a link: `content` with its marks around it. */
export interface Inline extends Span {
  content: Span;
  isLink: boolean;
}

/** What a parser found in a text. A cut leaves it standing. */
export interface Syntax {
  /** The text, with each character of syntax replaced by one of the two above. */
  masked: string;
  /** Sorted. Absent unless the text is data. */
  values?: Value[];
  /** Sorted by their ends, so each comes after those inside it. */
  inlines?: Inline[];
}

const MAX_INLINE = 4000;

export function dataSyntax(text: string, values: Value[]): Syntax {
  const edits = between({ start: 0, end: text.length }, values).map((span) => ({
    ...span,
    text: SEPARATOR.repeat(span.end - span.start),
  }));
  return { values, masked: applyEdits(text, edits) };
}

/** Line breaks stay. */
export function masked(text: string, spans: readonly Span[], character: string): string {
  return applyEdits(
    text,
    spans.map((span) => ({ ...span, text: sliceOf(text, span).replace(/[^\r\n]/g, character) })),
  );
}

/** Fits a cut to the syntax. In "*Fine. Bad.* Bad too." the closing star stays, and in "*Bad.* Bad too." both go. */
export function fitCut(span: Span, { masked, values = [], inlines = [] }: Syntax): CutSpan[] {
  const [value] = overlapping(values, span);
  if (value) return [{ ...span, reserved: value.reserved, startsBare: value.isBare && span.start === value.start }];
  const indexAfter = (offset: number): number => firstIndex(inlines.length, (at) => (inlines[at] as Span).end > offset);
  const near = inlines.slice(indexAfter(span.start), indexAfter(span.end + MAX_INLINE));
  // A link whose text is all of the cut keeps its address.
  const grown = near.reduce(
    (cut, inline) =>
      contains(cut, inline.content) && !(inline.isLink && contains(inline.content, cut)) ? hull([cut, inline]) : cut,
    span,
  );
  const marks = near
    .filter((inline) => !contains(grown, inline))
    .flatMap((inline) => between(inline, [inline.content]));
  const standing = overlapping(
    marks.sort((a, b) => a.start - b.start),
    grown,
  );
  // Words that are hidden in the syntax itself go with it.
  if (standing.some((mark) => contains(mark, grown))) return [span];
  return between(grown, standing).flatMap((piece) => {
    const words = sliceOf(masked, piece);
    const start = piece.end - words.trimStart().length;
    return words.trim() === '' ? [] : { start, end: start + words.trim().length };
  });
}

/** What is left of a span without some sorted ones. */
export function between(whole: Span, parts: readonly Span[]): Span[] {
  return [...parts, undefined]
    .map((next, index) => ({ start: parts[index - 1]?.end ?? whole.start, end: next?.start ?? whole.end }))
    .filter(({ start, end }) => start < end);
}
