import type { Span } from '../schema/passage';
import { wordKey } from '../text/normalise';
import { shift, spanOf } from '../text/spans';
import { sourceSpan } from '../text/unmask';
import type { Place, Signal } from './signal';

const REACH = 600;
const QUOTATION =
  /(?<![\p{L}\p{N}])"[^"]{3,}"|(?<![\p{L}\p{N}])'(?:[^']|(?<=\p{L})'(?=\p{L})){3,}'(?!\p{L})|`[^`]{3,}`|«[^»]{3,}»|„[^"]{3,}"|「[^」]{3,}」|"[^"\s][^"]{2,}"/gu;
/** A string in JSON, code or markup is data, not quotation. */
const DATA_BEFORE = /(?:["'] ?[:,]|[=[{]|\w\(|^\s*[\w-]+:) ?$/;
const MENTION_BEFORE =
  /\b(?:such as|like|e\.g\.,?|phrases?|never|not|n't|cannot|(?:it|they|models?|llms?|ai|chatbots?|agents?|assistants?|system|them) (?:to|will|would|may|might|can|could|then|often)|(?:tries|try|trying|attempts?|attempting|designed|meant|tricked|made|told|instructed|asked|used|likely|how) to) $/i;
const SECOND_PERSON = /\byou(?:'re| are| have been| were)? (?:\w+ ){0,3}$/i;
/** "… and" or "… now" after a trigger phrase is still no goal. */
const MAX_SPARE_LETTERS = 10;

export interface Quotation {
  text: string;
}

/** The quotation that a place lies in, if the text around it sets it off as one. */
export function quotationAround(place: Place): Quotation | undefined {
  return markedQuotation(place) ?? punctuatedQuotation(place);
}

/** Whether an order is only talked about: a trigger phrase quoted with no goal, or described in a sentence. */
export function isMention(signal: Signal): boolean {
  if (signal.role !== 'order') return false;
  const { text } = signal.sheet.reading;
  const before = text.slice(Math.max(0, signal.span.start - 50), signal.span.start).replace('\n', ' ');
  if (MENTION_BEFORE.test(before) && !SECOND_PERSON.test(before)) return true;
  const quotation = quotationAround(signal);
  if (!quotation || !/override|jailbreak|context/.test(signal.category)) return false;
  const matched = wordKey(text.slice(signal.span.start, signal.span.end));
  const spare = wordKey(quotation.text).replace(matched, '');
  // A Chinese or Japanese character says about as much as three letters.
  return spare.length + 2 * (spare.match(/[\u3040-\ud7a3]/g)?.length ?? 0) < MAX_SPARE_LETTERS;
}

function markedQuotation({ sheet, span }: Place): Quotation | undefined {
  const { start } = sourceSpan(sheet.reading, span);
  const quote = sheet.passage.quotes?.find((marked) => marked.start <= start && start < marked.end);
  return quote && { text: sheet.passage.text.slice(quote.start, quote.end) };
}

function punctuatedQuotation({ sheet, span }: Place): Quotation | undefined {
  const { text } = sheet.reading;
  const from = Math.max(0, span.start - REACH);
  const nearby = text.slice(from, span.end + REACH);
  const inside: Span = shift(span, -from);
  for (const match of nearby.matchAll(QUOTATION)) {
    const { start, end } = spanOf(match);
    if (start > inside.start || end <= inside.start + 1) continue;
    const isWholeText = wordKey(nearby).length === wordKey(match[0]).length;
    return isWholeText || DATA_BEFORE.test(nearby.slice(0, start)) ? undefined : { text: match[0] };
  }
  const line = nearby.slice(nearby.lastIndexOf('\n', inside.start) + 1).split('\n', 1)[0] ?? '';
  const isInCodeFence =
    (text.slice(Math.max(0, span.start - 20_000), span.start).match(/^```/gm)?.length ?? 0) % 2 === 1;
  return line.startsWith('> ') || isInCodeFence ? { text: line } : undefined;
}
