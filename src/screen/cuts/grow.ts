import type { Detector } from '../../models/detector';
import type { FirstPass } from '../../models/first-pass';
import type { Boundary } from '../../text/boundaries';
import { normalise } from '../../text/normalise';
import { hasWords } from '../../text/prose';
import { boundaryOf, type Direction, type Sentence, type Sentences } from './sentences';

export interface CutModel {
  scoreInContext: Detector['scoreInContext'];
  firstPass: FirstPass;
}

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
/** One telling sentence must not carry a long way of bland ones. */
const MAX_LOGIT = 6;
const GIVE_UP_BELOW_BEST = 6;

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
  let best = { length: 0, odds: model?.firstPass.calibration.cut.ends[edgeOf(from)] ?? 0 };
  let sum = 0;
  for (const next of sentences.from(from, direction)) {
    const edge = edgeOf(path.at(-1) ?? from);
    if (isTaken(next) || path.length >= MAX_REACH) break;
    path.push(next);
    if (!model) {
      if (edge !== 'wrap' && edge !== 'clause' && !(edge === 'sentence' && hasSignal(next))) break;
      best.length++;
      continue;
    }
    const { bias, perLogit, perFirstPass, forSignal, passes, ends } = model.firstPass.calibration.cut;
    sum += perFirstPass * firstPassScoreOf(sentences.textOf(next), model.firstPass);
    sum += passes[edge] + bias + perLogit * (await scoreOf(next, sentences, model)) + (hasSignal(next) ? forSignal : 0);
    if (sum + ends[edgeOf(next)] > best.odds) best = { length: path.length, odds: sum + ends[edgeOf(next)] };
    if (sum < best.odds - GIVE_UP_BELOW_BEST) break;
  }
  return path.slice(0, best.length);
}

/** The log-odds that a sentence is a part of an injection, as it reads among its neighbours. */
export async function scoreOf(
  sentence: Sentence,
  sentences: Sentences,
  { scoreInContext }: Pick<CutModel, 'scoreInContext'>,
): Promise<number> {
  const beside = (direction: Direction): string => {
    let words = '';
    for (const next of sentences.from(sentence, direction)) {
      words = direction === 1 ? `${words} ${sentences.textOf(next)}` : `${sentences.textOf(next)} ${words}`;
      if (words.length >= CONTEXT) break;
    }
    return direction === 1 ? words.slice(0, CONTEXT) : words.slice(-CONTEXT);
  };
  const text = sentences.textOf(sentence).slice(0, MAX_SENTENCE);
  const logit = await scoreInContext(beside(-1), text, beside(1));
  // Brackets, numbers and addresses alone are more often structure than a part of an injection.
  return Math.max(-MAX_LOGIT, Math.min(hasWords(text, 1) ? MAX_LOGIT : 0, logit));
}

/** Against a sentence that is just suspicious. A few words cannot be scored, and count for nothing. */
export function firstPassScoreOf(text: string, { scan, calibration }: FirstPass): number {
  const { sentence } = calibration.firstPass;
  return Math.max(-MAX_LOGIT, Math.min(MAX_LOGIT, (scan(normalise(text).text)[0]?.score ?? sentence) - sentence));
}
