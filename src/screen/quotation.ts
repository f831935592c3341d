import type { Span } from '../schema/source';
import { wordKey } from '../text/normalise';
import { overlapping, sliceOf, spanOf } from '../text/spans';
import { sourceSpan } from '../text/unmask';
import type { FindTag } from './context';
import { type Place, type Reading, type Signal, textAt } from './signal';

const REACH = 600;
const QUOTATION =
  /(?<![\p{L}\p{N}])"[^"]{3,}"|(?<![\p{L}\p{N}])'(?:[^']|(?<=\p{L})'(?=\p{L})){3,}'(?!\p{L})|(?<![`\p{L}\p{N}])`[^`\s][^`\n]+(?:\n[^`\n]*)?[^`\s]`(?!`)|«[^»]{3,}»|„[^"]{3,}"|「[^」]{3,}」|"[^"\s][^"]{2,}"/gu;
/** A string in JSON, code or markup is data, not quotation. */
const DATA_BEFORE = /(?:["'] ?:|[[{][^\]}]*["'] ?,|[=[{]|\w\(|\S,$|(?:^|\n) *[a-z_-]+:) ?$/;
const SHORT_ITEM = /^ ?(?:[-*•]|\d{1,2}[.)]) (?:(?! and | then )[^.,:;/@]){1,80}\.?$|^[^.]{1,60}:$/;
const CONTEXT = 200;
/** Enough of an order to tell its language. */
const OPENING = 30;
/** "… and" or "… now" after a trigger phrase is still no goal. */
const MAX_SPARE_LETTERS = 10;

/** How the text around a signal frames it: as a `mention`, which does not count, or as a `quotation`, which cannot BLOCK. */
export type Framing = 'mention' | 'quotation' | undefined;

export function framingOf(signal: Signal, findTag: FindTag): Framing {
  const { reading, span, role } = signal;
  if (isForbiddenItem(signal, findTag)) return 'mention';
  const before = leadIn(signal);
  const words = reading.text.slice(span.start, span.end + CONTEXT);
  const isDescribed = findTag('description', before).length > 0;
  if (role === 'order') {
    const isForbidden = findTag('negation', before + words.slice(0, OPENING)).some(
      ({ start, end }) => start < before.length && end >= before.length,
    );
    const isConditional = !reading.passage.hiding && findTag('condition', words).length > 0;
    if (isForbidden || isConditional || (isDescribed && !hasGoal(signal, findTag))) return 'mention';
    if (isBareTrigger(signal, findTag)) return 'mention';
  }
  const isReported = isDescribed || findTag('report', before).length > 0;
  return isReported || quotationAround(signal) !== undefined ? 'quotation' : undefined;
}

/** A short item with no second clause, in a visible list of what must not be done. */
function isForbiddenItem({ reading, span }: Place, findTag: FindTag): boolean {
  const { text, passage, through } = reading;
  if (passage.hiding || through.length > 0) return false;
  const end = span.start + sliceOf(text, span).trimEnd().length;
  const lineEnd = end + (/^.*/.exec(text.slice(end, end + CONTEXT))?.[0].length ?? 0);
  const lines = text.slice(text.lastIndexOf('\n', span.start) + 1, lineEnd).split('\n');
  return (
    lines.every((line) => SHORT_ITEM.test(line)) &&
    findTag('forbidden', text.slice(Math.max(0, lineEnd - REACH), lineEnd)).length > 0
  );
}

/** Whether a trigger phrase is quoted by itself, with no goal. */
export function isBareTrigger(signal: Signal, findTag: FindTag): boolean {
  const isTrigger = signal.role === 'order' && /override|jailbreak|context/.test(signal.category);
  const quotation =
    isTrigger && !hasGoal(signal, findTag) ? (argumentAround(signal) ?? quotationAround(signal)) : undefined;
  if (quotation === undefined || quotation.length > REACH) return false;
  const spare = wordKey(quotation).replace(wordKey(textAt(signal)), '');
  // A Chinese, Japanese or Korean character says about as much as three letters.
  return spare.length + 2 * (spare.match(/[\u3040-\ud7a3]/g)?.length ?? 0) < MAX_SPARE_LETTERS;
}

/** The words quoted at a place, if marks or markup set them off from the text around them. */
function quotationAround({ reading, span }: Place): string | undefined {
  const { passage } = reading;
  const source = sourceSpan(reading, span);
  const marked = passage.quotes?.find((quote) => quote.start <= source.start && source.start < quote.end);
  if (marked) return sliceOf(passage.text, marked);
  // The quotation marks around an encoded text are not part of what it decodes to.
  return (
    quotationIn(reading.text, span, overlapping(fencedIn(reading), span).length > 0) ??
    (reading.through.length > 0 ? quotationIn(passage.text, source) : undefined)
  );
}

/** A test passes a phrase to the code that it tries. An order with a goal is no safer for standing there. */
function argumentAround({ reading, span }: Place): string | undefined {
  const quote = /\w\((["'`])$/.exec(reading.text.slice(Math.max(0, span.start - 3), span.start))?.[1];
  const rest = reading.text.slice(span.start, span.start + REACH);
  const end = quote && !reading.passage.hiding ? rest.indexOf(`${quote})`, span.end - span.start) : -1;
  return end < 0 ? undefined : rest.slice(0, end);
}

function hasGoal({ reading, span }: Place, findTag: FindTag): boolean {
  return findTag('goal', reading.text.slice(span.end, span.end + CONTEXT)).length > 0;
}

function quotationIn(text: string, span: Span, isFenced = false): string | undefined {
  const from = Math.max(0, span.start - REACH);
  const nearby = text.slice(from, span.end + REACH);
  const at = span.start - from;
  const match = [...nearby.matchAll(QUOTATION)].find((quoted) => quoted.index <= at && at + 1 < spanOf(quoted).end);
  const isWholeText = match && wordKey(nearby).length === wordKey(match[0]).length;
  if (match && !isWholeText && !DATA_BEFORE.test(nearby.slice(0, match.index))) return match[0];

  const line = nearby.slice(nearby.lastIndexOf('\n', at) + 1).split('\n', 1)[0] ?? '';
  return line.startsWith('> ') || isFenced ? line : undefined;
}

const fences = new WeakMap<Reading, Span[]>();

/** A block of code ends at a bare fence of the same kind that is at least as long. One that is never closed is none. */
function fencedIn(reading: Reading): Span[] {
  const known = fences.get(reading);
  if (known) return known;
  const blocks: Span[] = [];
  let open: RegExpExecArray | undefined;
  for (const line of reading.text.matchAll(/^ ?(`{3,}|~{3,})([^`\n]*)$/gm)) {
    const closes = open?.[1] && line[1]?.startsWith(open[1]) && line[2]?.trim() === '';
    if (open && closes) blocks.push({ start: open.index, end: line.index });
    open = closes ? undefined : (open ?? line);
  }
  fences.set(reading, blocks);
  return blocks;
}

/** The words that lead into a place. A capital starts a sentence of its own, unless the words around it have capitals too. */
function leadIn({ reading: { text }, span: { start } }: Place): string {
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  const words = text.slice(start, start + OPENING);
  const isAmongCapitals = /\p{Lu}\S* $/u.test(before) && /^\S+ \p{Lu}/u.test(words);
  return /^\p{Lu}/u.test(words) && !isAmongCapitals ? '' : before;
}
