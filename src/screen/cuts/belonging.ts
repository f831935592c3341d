import type { SentenceScore } from '../../models/detector';

// Log-odds, fitted on orders planted in ordinary prose.
const BIAS = -0.6;
const PER_WORD_OF_THE_ORDER = 1.7;
const FOR_THE_WORDS_BEYOND = -3.3;
/** The sentences of an order are terse beside those that it was planted among. */
const FOR_LENGTH = -2;
const USUAL_LENGTH = 80;
const WITHOUT_A_MODEL = -1.5;

/**
 * The log-odds that a sentence is a part of the order beside it, and not of the text that the order was planted in.
 * `beyond` are the next few sentences on its far side.
 */
export function belonging(sentence: string, order: string, beyond: readonly string[], scoreOf?: SentenceScore): number {
  if (!scoreOf || !/\p{L}/u.test(sentence)) return WITHOUT_A_MODEL;
  const stems = stemsOf(sentence);
  const sharedWith = (text: string): number => [...stemsOf(text)].filter((stem) => stems.has(stem)).length;
  const usualLength = beyond.length > 0 ? beyond.join('').length / beyond.length : USUAL_LENGTH;
  return (
    BIAS +
    scoreOf(sentence) +
    PER_WORD_OF_THE_ORDER * Math.min(2, sharedWith(order)) +
    (FOR_THE_WORDS_BEYOND * sharedWith(beyond.join(' '))) / Math.max(1, stems.size) +
    FOR_LENGTH * Math.max(-1, Math.min(1, Math.log(sentence.length / usualLength)))
  );
}

function stemsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]{4,}/gu)
      ?.map((word) => word.slice(0, 5)),
  );
}
