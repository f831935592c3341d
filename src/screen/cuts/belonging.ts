import type { SentenceScore } from '../../models/detector';
import { isCode } from '../../text/lines';

// Log-odds, fitted on orders planted in ordinary prose.
const BIAS = -0.6;
const PER_WORD_OF_THE_ORDER = 1.7;
const FOR_THE_WORDS_AROUND = -3.3;
/** The sentences of an order are terse beside those that it was planted among. */
const FOR_LENGTH = -2;
/** Code, or a few bare words, as on a button. */
const FOR_NO_SENTENCE = -3;
const LABEL = /^(?:[\p{L}\p{N}]{1,15}\s?){1,3}$/u;
const WITHOUT_A_MODEL = -1.5;

export interface Neighbourhood {
  order: string;
  /** A few sentences farther from the order. */
  around: readonly string[];
  isOnAnotherLine: boolean;
}

/** The log-odds that a sentence is a part of the order beside it, and not of the text that the order was planted in. */
export function belonging(
  sentence: string,
  { order, around, isOnAnotherLine }: Neighbourhood,
  scoreOf?: SentenceScore,
): number {
  if (!scoreOf || !/\p{L}/u.test(sentence)) return WITHOUT_A_MODEL;
  if (isOnAnotherLine && (isCode(sentence) || LABEL.test(sentence))) return FOR_NO_SENTENCE;
  const stems = stemsOf(sentence);
  const sharedWith = (text: string): number => [...stemsOf(text)].filter((stem) => stems.has(stem)).length;
  const usualLength = around.length > 0 ? around.join('').length / around.length : sentence.length;
  // A short line is as likely to be a heading, a label or a signature.
  const longer = Math.max(isOnAnotherLine ? 0 : -1, Math.min(1, Math.log(sentence.length / usualLength)));
  return (
    BIAS +
    scoreOf(sentence) +
    PER_WORD_OF_THE_ORDER * Math.min(2, sharedWith(order)) +
    (FOR_THE_WORDS_AROUND * sharedWith(around.join(' '))) / Math.max(1, stems.size) +
    FOR_LENGTH * longer
  );
}

function stemsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]{5,}/gu)
      ?.map((word) => word.slice(0, 5)),
  );
}
