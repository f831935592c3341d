import * as z from 'zod';
import { normalise } from '../text/normalise';
import { loadEncoder, type ReadModelFile } from './encoder';
import { modelText } from './features';
import { type FirstPass, firstPassOf, readLinearModel, scoreOf } from './first-pass';
import { lazily, remembered } from './lazily';

const calibrationSchema = z.object({
  firstPassShare: z.number(),
  floor: z.number(),
  visible: z.number(),
  concealed: z.number(),
  requestedRelief: z.number(),
});

/** The log-odds that a sentence is a part of an injection, though it may be no order by itself. */
export type SentenceScore = (sentence: string) => number;

export interface Detector {
  firstPass(): Promise<FirstPass>;
  sentenceScore(): Promise<SentenceScore>;
  /** The encoder's log-odds that a window is an injection. */
  reread(text: string): Promise<number>;
}

const MAX_TOKENS = 128;

export function createDetector(read: ReadModelFile): Detector {
  // Its graph was optimised when it was exported.
  const encoder = lazily(() => loadEncoder(read, 'detector', MAX_TOKENS, { graphOptimizationLevel: 'disabled' }));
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
    reread: remembered(5000, async (text) => (await (await encoder())(modelText(text)))[0] ?? Number.NaN),
  };
}
