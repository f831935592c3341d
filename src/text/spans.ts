import type { Span } from '../schema/source';

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function intersection(a: Span, b: Span): Span {
  return { start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) };
}

/** Those of some sorted, separate spans that overlap another. */
export function overlapping<T extends Span>(spans: readonly T[], span: Span): T[] {
  const first = firstIndex(spans.length, (index) => (spans[index] as T).end > span.start);
  return spans.slice(
    first,
    firstIndex(spans.length, (index) => (spans[index] as T).start >= span.end),
  );
}

/** By bisection, the first index at which a test that stays true becomes true, or else `length`. */
export function firstIndex(length: number, test: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function shift<T extends Span>(span: T, by: number): T {
  return { ...span, start: span.start + by, end: span.end + by };
}

export function spanOf(match: RegExpExecArray): Span {
  return { start: match.index, end: match.index + match[0].length };
}

export function sliceOf(text: string, span: Span): string {
  return text.slice(span.start, span.end);
}

/** The smallest span that holds them all. */
export function hull(spans: readonly Span[]): Span {
  return spans.reduce((all, span) => ({ start: Math.min(all.start, span.start), end: Math.max(all.end, span.end) }));
}

/** Groups sorted spans that lie within `gap` characters of each other. */
export function clusters<T extends Span>(spans: readonly T[], gap: number): T[][] {
  const groups: T[][] = [];
  let reach = Number.NEGATIVE_INFINITY;
  for (const span of spans) {
    if (span.start - reach > gap) groups.push([span]);
    else groups.at(-1)?.push(span);
    reach = Math.max(reach, span.end);
  }
  return groups;
}

/** Sorted, with those that touch or overlap made one. */
export function merged(spans: readonly Span[]): Span[] {
  return clusters(
    spans.toSorted((a, b) => a.start - b.start),
    0,
  ).map(hull);
}

/** `matchAll` for a global regex that matches no empty text. That copies the regex, which costs more than a short search. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}
