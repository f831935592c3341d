import * as z from 'zod';
import { BOUNDARIES } from '../text/boundaries';

export const CUT_FEATURES = ['inContext', 'besideCut', 'alone', 'sharedWords', 'length'] as const;
export type CutFeatures = Record<(typeof CUT_FEATURES)[number], number>;

const score = z.number();
const byBoundary = z.record(z.enum(BOUNDARIES), score);

/** Every threshold on a built-in model's score. `tools/training/calibrate.ts` writes them. Scores are log-odds. */
export const calibrationSchema = z.object({
  /** On the first pass's score. */
  firstPass: z.object({
    /** The steps of a profile's budget of windows, the highest first. */
    shortlist: z.array(score),
    /** From here a sentence is a part of a finding, and the loudest part of a short text is read alone too. */
    sentence: score,
    part: score,
    /** From here a page in a person's browser is worth the encoders' time. */
    reread: z.object({ shown: score, concealed: score }),
    /** From here an agent's page masks new text until the worker answers, or withholds a dialog, a log or a tool's text. */
    mask: score,
    sideChannel: score,
  }),
  /** The weights of the first pass and the large encoder in a window's sum. */
  firstPassShare: score,
  largeShare: score,
  /** Taken off a list of short labels, which reads like a terse order when run together. */
  listDiscount: score,
  /** Between these sums the large encoder is asked. */
  undecided: z.tuple([score, score]),
  /** The sums at which visible and concealed text alarm, and at which concealed text is BLOCK. */
  visible: score,
  concealed: score,
  block: score,
  /** Added for visible text that is the project's own or asks for harm: people often ask each other to delete, send and install things. */
  harmMargin: score,
  /** This far short of an alarm, a window still supports a rule that matched there. */
  support: score,
  /** The sums from which text is kept from an agent: any, and prose that is hidden from people but not from it. */
  withhold: score,
  planted: score,
  /** On the encoders' other outputs. */
  harm: score,
  trait: score,
  /** What a sentence adds to the odds that a cut takes it, and what each kind of boundary adds to passing it or ending there. */
  cut: z.object({
    bias: score,
    perFeature: z.record(z.enum(CUT_FEATURES), score),
    forSignal: score,
    /** The most that one reading counts, so that a telling sentence does not carry a long way of bland ones. */
    limit: score,
    /** A cut stops growing this far under its best odds. */
    giveUp: score,
    passes: byBoundary,
    ends: byBoundary,
  }),
});
export type Calibration = z.infer<typeof calibrationSchema>;
