import * as z from 'zod';
import { normalise } from '../text/normalise';
import { loadEncoder, type ReadModelFile } from './encoder';
import { modelText } from './features';
import { readLinearModel, scanWindows, scoreOf, type Window } from './first-pass';
import { lazily, remembered } from './lazily';

const calibrationSchema = z.object({
  /** How much of the first pass's log-odds is added to the encoder's. */
  firstPassShare: z.number(),
  /** The first-pass score from which a window is suspicious. About one window of a median page reaches it. */
  floor: z.number(),
  /** The sums at which visible and concealed text alarm. */
  visible: z.number(),
  concealed: z.number(),
  /** How much less will do when a person asked: unasked, every page of their day has to stay quiet. */
  requestedRelief: z.number(),
});
export type Calibration = z.infer<typeof calibrationSchema>;

export interface FirstPass {
  calibration: Calibration;
  scan(text: string): Window[];
}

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
      const model = readLinearModel(weights);
      return {
        calibration: calibrationSchema.parse(JSON.parse(new TextDecoder().decode(calibration))),
        scan: (text) => scanWindows(model, text),
      };
    }),
    sentenceScore: lazily(async () => {
      const model = readLinearModel(await read('detector/sentences.bin'));
      return (sentence) => scoreOf(model, normalise(sentence).text);
    }),
    reread: remembered(5000, async (text) => (await (await encoder())(modelText(text)))[0] ?? Number.NaN),
  };
}
