import { normalise } from '../text/normalise';
import { calibrationSchema } from './calibration';
import type { ReadModelFile } from './encoder';
import { modelText, withoutRepetition } from './features';
import { type FirstPass, firstPassOf } from './first-pass';
import { lazily, type PersistentCache, remembered } from './lazily';
import type { Infer } from './tasks';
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

const MAX_REMEMBERED = 2000;

export function createDetector(
  read: ReadModelFile,
  infer: Infer,
  cacheFor?: (name: string) => PersistentCache<number[]>,
): Detector {
  const opinionsOf = (size: 'small' | 'large'): Detector['reread'] => {
    const answerFor = remembered(
      MAX_REMEMBERED,
      (text) => infer(size, withoutRepetition(modelText(text))),
      cacheFor?.(size),
    );
    return async (text) => {
      const [logit = Number.NaN, harm = Number.NaN, ...others] = await answerFor(text);
      return { logit, harm, traits: TRAITS.map((trait, index) => [trait, others[index] ?? -Infinity]) };
    };
  };
  const middleScore = remembered(MAX_REMEMBERED, async (lines) => (await infer('middle', lines))[0] ?? 0);
  return {
    firstPass: lazily(async () => {
      const [weights, calibration] = await Promise.all([
        read('detector/first-pass.bin'),
        read('detector/calibration.json'),
      ]);
      return firstPassOf(weights, calibrationSchema.parse(JSON.parse(new TextDecoder().decode(calibration))));
    }),
    reread: opinionsOf('small'),
    consult: opinionsOf('large'),
    scoreInContext: (...parts) => middleScore(parts.map((part) => modelText(normalise(part).text)).join('\n')),
    async warmUp() {
      for (const size of ['small', 'large'] as const) await infer(size, 'The first run is the slowest.');
    },
  };
}
