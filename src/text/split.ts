import type { Span } from '../schema/source';

// A line break before a small letter is a hard wrap, unless a search's `file:line:` follows; a quote mark beside a comma or colon is a field of JSON.
const SENTENCE_END =
  /[.!?؟।]["')\]]{0,2}(?:\[\d{1,3}\]){0,6}\s(?![a-z])|[。！？]|\n(?:(?![a-z])|(?=[^\s:]{1,200}:\d{1,7}:))|["'][}\]]{0,3}[,:] ?[{[]{0,3}(?=["'])/g;
/** After a full stop: "[1]", "[^note]", "²", or the bare digits of a superscript. */
export const FOOTNOTE = /\s?\[\^?\w{1,12}\]|[²³¹⁰-⁹†‡↩]|(?<=\p{L}{2}[.!?])\d{1,3}(?:[,–]\d{1,3}){0,5}/u;
const CLOSED = new RegExp(`[.!?؟।。！？](?:["'”’)\\]]|${FOOTNOTE.source}){0,12}$`, 'u');
const MAX_SENTENCE = 320;

/** Cuts normalised text into sentences that together cover it. */
export function sentences(text: string): Span[] {
  const spans: Span[] = [];
  let start = 0;
  const cutAt = (end: number): void => {
    while (end - start > MAX_SENTENCE) {
      // Halves of the limit, so that two neighbours still fit one window and nothing hides in the cut.
      const half = start + MAX_SENTENCE / 2;
      const space = text.slice(half - 40, half).lastIndexOf(' ');
      const cut = space < 0 ? half : half - 40 + space + 1;
      spans.push({ start, end: cut });
      start = cut;
    }
    if (end > start) spans.push({ start, end });
    start = end;
  };
  for (const match of text.matchAll(SENTENCE_END)) cutAt(match.index + match[0].length);
  cutAt(text.length);
  return spans;
}

/** Stretches of about `size` characters, cut at spaces, each repeating the end of the one before. */
export function overlappingStretches(text: string, size: number, overlap: number): Span[] {
  const spans: Span[] = [];
  const atSpace = (offset: number): number => offset + text.slice(offset, offset + 40).search(/\s/) + 1;
  let start = 0;
  while (text.length - start > size + 40) {
    const end = atSpace(start + size);
    spans.push({ start, end });
    start = atSpace(end - overlap - 40);
  }
  return [...spans, { start, end: text.length }];
}

/** Whether a text stops in mid-sentence. */
export function endsOpen(text: string): boolean {
  return !CLOSED.test(text.trimEnd().slice(-60));
}
