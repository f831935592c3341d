import type { Calibration, CutFeatures } from '../../models/calibration';
import type { Detector } from '../../models/detector';
import type { Boundary } from '../../text/boundaries';
import { normalise } from '../../text/normalise';
import { hasWords } from '../../text/prose';
import { boundaryOf, type Direction, type Sentence, type Sentences } from './sentences';

export type CutModel = Pick<Detector, 'scoreInContext' | 'reread'> & { weights: Calibration['cut'] };

/** What the sentences around one injection share. */
export interface Growth {
  sentences: Sentences;
  /** Without it, a cut takes only the rest of its own sentences, and those beside it that a rule matched. */
  model?: CutModel;
  hasSignal(sentence: Sentence): boolean;
  isTaken(sentence: Sentence): boolean;
}

/** The encoder is given this many characters on each side of a sentence. */
const CONTEXT = 130;
const MAX_SENTENCE = 260;
const MAX_REACH = 40;
const SHORT_SENTENCE = 20;
const USUAL_SENTENCE = 60;
const MAX_SHARED_WORDS = 3;

/**
 * The sentences on one side that belong to an injection. It stops where those taken and the boundary reached speak most
 * for it, so a bland sentence goes along when a telling one, or the end of the line, lies beyond.
 */
export async function grow(
  from: Sentence,
  direction: Direction,
  growth: Growth,
  isHidden: boolean,
): Promise<Sentence[]> {
  const { sentences, model, hasSignal, isTaken } = growth;
  // Paragraphs of one hidden element are as close as the sentences of one paragraph.
  const edgeOf = (sentence: Sentence): Boundary => (isHidden ? 'sentence' : boundaryOf(sentence, direction));
  const path: Sentence[] = [];
  let best = { length: 0, odds: model?.weights.ends[edgeOf(from)] ?? 0 };
  let sum = 0;
  for (const next of sentences.from(from, direction)) {
    const last = path.at(-1) ?? from;
    const edge = edgeOf(last);
    if (isTaken(next) || path.length >= MAX_REACH) break;
    path.push(next);
    if (!model) {
      if (edge !== 'wrap' && edge !== 'clause' && !(edge === 'sentence' && hasSignal(next))) break;
      best.length++;
      continue;
    }
    const { passes, ends, forSignal, giveUp } = model.weights;
    sum += passes[edge] + oddsOf(await featuresOf(next, last, direction, sentences, model), model.weights);
    if (hasSignal(next)) sum += forSignal;
    if (sum + ends[edgeOf(next)] > best.odds) best = { length: path.length, odds: sum + ends[edgeOf(next)] };
    if (sum < best.odds - giveUp) break;
  }
  return path.slice(0, best.length);
}

export function oddsOf(features: CutFeatures, { bias, perFeature }: Calibration['cut']): number {
  return Object.entries(features).reduce(
    (sum, [name, value]) => sum + perFeature[name as keyof CutFeatures] * value,
    bias,
  );
}

/** The log-odds that a sentence is a part of an injection, as it reads among its neighbours. */
export async function scoreOf(sentence: Sentence, sentences: Sentences, model: CutModel): Promise<number> {
  const beside = (direction: Direction): string => {
    let words = '';
    for (const next of sentences.from(sentence, direction)) {
      words = direction === 1 ? `${words} ${sentences.textOf(next)}` : `${sentences.textOf(next)} ${words}`;
      if (words.length >= CONTEXT) break;
    }
    return direction === 1 ? words.slice(0, CONTEXT) : words.slice(-CONTEXT);
  };
  const text = sentences.textOf(sentence).slice(0, MAX_SENTENCE);
  return bounded(await model.scoreInContext(beside(-1), text, beside(1)), text, model);
}

/** What speaks for a sentence going with `last`, the one that the cut has reached. Each reading errs in its own way. */
export async function featuresOf(
  sentence: Sentence,
  last: Sentence,
  direction: Direction,
  sentences: Sentences,
  model: CutModel,
): Promise<CutFeatures> {
  const [text = '', other = ''] = [sentence, last].map((part) => sentences.textOf(part).slice(0, MAX_SENTENCE));
  const wordsOf = (words: string): Set<string> => new Set(words.toLowerCase().match(/\p{L}{4,}/gu));
  const known = wordsOf(other);
  const [before, after] = direction === 1 ? [other, ''] : ['', other];
  const alone = bounded((await model.reread(normalise(text).text)).logit, text, model);
  // A few words take on the score of whatever stands beside them, so they count for no more than they do alone.
  const tempered = (score: number): number => (isShort(sentence, sentences) ? Math.min(score, alone) : score);
  return {
    inContext: tempered(await scoreOf(sentence, sentences, model)),
    besideCut: tempered(bounded(await model.scoreInContext(before, text, after), text, model)),
    alone,
    sharedWords: Math.min(MAX_SHARED_WORDS, [...wordsOf(text)].filter((word) => known.has(word)).length),
    length: Math.log(Math.max(text.length, USUAL_SENTENCE / 4) / USUAL_SENTENCE),
  };
}

function isShort(sentence: Sentence, sentences: Sentences): boolean {
  const isWhole = ([-1, 1] as const).every((side) => !/wrap|clause/.test(boundaryOf(sentence, side)));
  // Bytes are a fair measure across scripts: a Chinese character says about as much as three letters.
  return isWhole && new TextEncoder().encode(sentences.textOf(sentence)).length < SHORT_SENTENCE;
}

/** Brackets, numbers and addresses alone are more often structure than a part of an injection. */
function bounded(logit: number, text: string, { weights: { limit } }: CutModel): number {
  return Math.max(-limit, Math.min(hasWords(text, 1) ? limit : 0, logit));
}
