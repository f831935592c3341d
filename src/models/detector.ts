import * as z from 'zod';
import { normalise } from '../text/normalise';
import { type Encoder, loadEncoder, type ReadModelFile } from './encoder';
import { modelText } from './features';
import { type FirstPass, firstPassOf, readLinearModel, scoreOf } from './first-pass';
import { lazily, remembered, type Shelf } from './lazily';
import { expandNibbles } from './nibbles';
import { TRAITS, type Trait } from './traits';

const calibrationSchema = z.object({
  firstPassShare: z.number(),
  floor: z.number(),
  largeShare: z.number(),
  undecided: z.tuple([z.number(), z.number()]),
  withhold: z.number(),
  block: z.number(),
  visible: z.number(),
  concealed: z.number(),
  requestedRelief: z.number(),
});

/** The log-odds that a sentence is a part of an injection, though it may be no order by itself. */
export type SentenceScore = (sentence: string) => number;

export interface Detector {
  firstPass(): Promise<FirstPass>;
  sentenceScore(): Promise<SentenceScore>;
  /** The small encoder's log-odds that a window is an injection. */
  reread(text: string): Promise<number>;
  /** The large encoder's, for English only, with what makes the window one. */
  consult(text: string): Promise<{ logit: number; traits: Trait[] }>;
  warmUp(): Promise<void>;
}

const MAX_TOKENS = 128;
const MAX_REMEMBERED = 2000;
/** The graphs were optimised when they were exported. */
const AS_EXPORTED = { graphOptimizationLevel: 'disabled' } as const;
/** A reason is given only where the encoder is fairly sure of it. */
const TRAIT_FROM = 1;

export function createDetector(read: ReadModelFile, shelfFor?: (name: string) => Shelf<number[]>): Detector {
  const small = lazily(() => loadEncoder(read, 'detector', MAX_TOKENS, AS_EXPORTED));
  const large = lazily(async () => {
    const data = expandNibbles(await read('detector/large/weights.bin'));
    return loadEncoder(read, 'detector/large', MAX_TOKENS, {
      ...AS_EXPORTED,
      externalData: [{ path: 'weights.bin', data }],
    });
  });
  const answersOf = (encoder: () => Promise<Encoder>, name: string): ((text: string) => Promise<number[]>) =>
    remembered(MAX_REMEMBERED, async (text) => [...(await (await encoder())(modelText(text)))], shelfFor?.(name));
  const [bySmall, byLarge] = [answersOf(small, 'small'), answersOf(large, 'large')];
  return {
    firstPass: lazily(async () => {
      const [weights, calibration] = await Promise.all([
        read('detector/first-pass.bin'),
        read('detector/calibration.json'),
      ]);
      return firstPassOf(weights, calibrationSchema.parse(JSON.parse(new TextDecoder().decode(calibration))));
    }),
    sentenceScore: lazily(async () => {
      const model = readLinearModel(await read('detector/sentences.bin'));
      return (sentence) => scoreOf(model, normalise(sentence).text);
    }),
    reread: async (text) => (await bySmall(text))[0] ?? Number.NaN,
    async consult(text) {
      const [logit = Number.NaN, ...others] = await byLarge(text);
      return { logit, traits: TRAITS.filter((_, index) => (others[index] ?? 0) > TRAIT_FROM) };
    },
    async warmUp() {
      for (const encoder of [small, large]) await (await encoder())('The first run is the slowest.');
    },
  };
}
