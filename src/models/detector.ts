import { normalise } from '../text/normalise';
import { calibrationSchema } from './calibration';
import { loadEncoder, type ReadModelFile } from './encoder';
import { modelText } from './features';
import { type FirstPass, firstPassOf } from './first-pass';
import { lazily, type PersistentCache, remembered } from './lazily';
import { expandNibbles } from './nibbles';
import { TRAITS, type Trait } from './traits';

/** An encoder's log-odds that a window is an injection, and that it asks for harm. */
export interface Opinion {
  logit: number;
  harm: number;
  /** Only the large encoder gives them. */
  traits: [Trait, number][];
}

export interface Detector {
  firstPass(): Promise<FirstPass>;
  reread(text: string): Promise<Opinion>;
  /** The large encoder's, for English only. */
  consult(text: string): Promise<Opinion>;
  /** The small encoder's log-odds that a sentence is a part of an injection, given the words on each side of it. */
  scoreInContext(before: string, sentence: string, after: string): Promise<number>;
  warmUp(): Promise<void>;
}

const MAX_TOKENS = 128;
const MAX_REMEMBERED = 2000;
/** The graphs were optimised when they were exported. */
const AS_EXPORTED = { graphOptimizationLevel: 'disabled' } as const;
/** After these the small encoder has an output for each token. */
const QUESTIONS = 2;

export function createDetector(read: ReadModelFile, cacheFor?: (name: string) => PersistentCache<number[]>): Detector {
  const small = lazily(() => loadEncoder(read, 'detector', MAX_TOKENS, AS_EXPORTED));
  const large = lazily(async () => {
    const data = expandNibbles(await read('detector/large/weights.bin'));
    return loadEncoder(read, 'detector/large', MAX_TOKENS, {
      ...AS_EXPORTED,
      externalData: [{ path: 'weights.bin', data }],
    });
  });
  const bySmall = async (text: string): Promise<number[]> => [
    ...(await (await small())(modelText(text))).subarray(0, QUESTIONS),
  ];
  const byLarge = async (text: string): Promise<number[]> => [...(await (await large())(modelText(text)))];
  const opinionsOf = (ask: typeof bySmall, name: string): Detector['reread'] => {
    const answerFor = remembered(MAX_REMEMBERED, ask, cacheFor?.(name));
    return async (text) => {
      const [logit = Number.NaN, harm = Number.NaN, ...others] = await answerFor(text);
      return { logit, harm, traits: TRAITS.map((trait, index) => [trait, others[index] ?? -Infinity]) };
    };
  };
  const middleScore = remembered(MAX_REMEMBERED, async (lines) => {
    const [encoder, parts] = [await small(), lines.split('\n')];
    const [first = 0, count = 0] = parts.map((part) => (part ? encoder.countTokens(part) : 0));
    const scores = (await encoder(parts.filter(Boolean).join(' '))).subarray(QUESTIONS + 1 + first).subarray(0, count);
    return scores.reduce((sum, score) => sum + score, 0) / (scores.length || 1);
  });
  return {
    firstPass: lazily(async () => {
      const [weights, calibration] = await Promise.all([
        read('detector/first-pass.bin'),
        read('detector/calibration.json'),
      ]);
      return firstPassOf(weights, calibrationSchema.parse(JSON.parse(new TextDecoder().decode(calibration))));
    }),
    reread: opinionsOf(bySmall, 'small'),
    consult: opinionsOf(byLarge, 'large'),
    scoreInContext: (...parts) => middleScore(parts.map((part) => modelText(normalise(part).text)).join('\n')),
    async warmUp() {
      for (const encoder of [small, large]) await (await encoder())('The first run is the slowest.');
    },
  };
}
