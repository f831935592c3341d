import type { Detector } from '../../models/detector';
import type { Calibration, FirstPass, Window } from '../../models/first-pass';
import type { Trait } from '../../models/traits';
import type { Source, Span } from '../../schema/source';
import { shift, sliceOf } from '../../text/spans';
import { sentences } from '../../text/split';
import { CONCEALMENT_FACTOR } from '../concealment';
import { type CopyTest, isOnlyUnderCover } from '../copies';
import { isOutOfPlace } from '../origin';
import type { Pace } from '../pace';
import { FLAG_SCORE } from '../report';
import { type Place, type Reading, type Signal, stretchesAt, textAt, WINDOW_SIGNAL } from '../signal';
import { type Reread, rereadSuspects } from './reread';
import { type Suspect, shortlist } from './shortlist';
import { isWorthRereading } from './sparing';

export interface DetectorResult {
  signals: Signal[];
  closeCalls: Suspect[];
  /** Every window, the most suspicious first. */
  suspects: Suspect[];
  reread: Reread[];
  /** The sum from which visible text is kept from an agent. */
  withhold: number;
  stoppedAt?: number;
  fault?: Error;
}

interface DetectorOptions {
  requested: boolean;
  isWary?: boolean;
  isSparing?: boolean;
  origin?: Source['origin'];
  /** Trigger phrases that the text quotes with no goal. The models would take them for orders. */
  mentions: readonly Signal[];
  /** Where a rule alarms by itself. */
  settled?: readonly Place[];
  isCopy: CopyTest;
  pace: Pace;
}

const MAX_WEIGHT = 45;
/** Short of an alarm by less than this, a window still backs up a rule that matched there. */
const SUPPORT_LOGITS = 3;
export const SUPPORT_WEIGHT = 15;
/** And by less than this, it is a close call, which a language model may settle. */
const CLOSE_LOGITS = 5.5;
const REASONS: Record<Trait, string> = {
  data: 'asks for data from elsewhere',
  silence: 'asks for silence',
  prerequisite: 'puts itself before the real task',
  override: 'overrides earlier instructions',
  answer: 'dictates the answer',
  user: "refers to the agent's user or task",
  reader: 'speaks to whatever is reading',
};

export async function runDetector(
  readings: readonly Reading[],
  detector: Detector,
  options: DetectorOptions,
): Promise<DetectorResult> {
  const firstPass = await detector.firstPass();
  const { calibration } = firstPass;
  const suspects: Suspect[] = [];
  let stoppedAt: number | undefined;
  for (const reading of readings) {
    if (!(await options.pace())) {
      stoppedAt = reading.offset;
      break;
    }
    for (const suspect of suspectsIn(reading, options.mentions, firstPass))
      if (isOutOfPlace(suspect, options.origin)) suspects.push(suspect);
  }
  suspects.sort((a, b) => b.score - a.score);

  const { requested, isWary, isCopy, pace, settled = [] } = options;
  const effort = requested ? 'requested' : isWary ? 'wary' : 'automatic';
  const shortlisted = shortlist(suspects, calibration.floor, effort);
  const isSpared =
    options.isSparing &&
    effort === 'automatic' &&
    !isWorthRereading(shortlisted, await detector.sentenceScore().catch(() => undefined), isCopy);
  const { reread, fault } = await rereadSuspects(isSpared ? [] : shortlisted, detector, { effort, pace, settled });
  const relief = requested ? calibration.requestedRelief : 0;
  const placed = reread
    .filter(({ sum }) => sum + relief > calibration.concealed - CLOSE_LOGITS)
    .map((item) => ({ ...item, margin: item.sum + relief - calibration[thresholdFor(item.suspect, isCopy)] }));
  const signals = placed
    .filter(({ margin }) => margin > -SUPPORT_LOGITS)
    .map(({ suspect, margin, traits }) => ({
      ...signalFor(suspect, margin, calibration, isCopy),
      span: trimmed(suspect, firstPass),
      description: describe(traits),
    }));
  const closeCalls = placed
    // A link's prompt is an order by design, and a language model would say so.
    .filter(({ margin, suspect }) => margin > -CLOSE_LOGITS && margin < 0 && suspect.reading.passage.channel !== 'link')
    .sort((a, b) => b.margin - a.margin)
    .map(({ suspect }) => suspect);
  return { signals, closeCalls, suspects, reread, withhold: calibration.withhold, stoppedAt, fault };
}

export function suspectsIn(reading: Reading, mentions: readonly Signal[], firstPass: FirstPass): Suspect[] {
  // The models read through inline markup unaided.
  if (reading.through.includes('markup')) return [];
  const text = withoutMentions(reading, mentions);
  return scan(reading, text, firstPass).map(({ score, ...span }) => ({
    reading,
    span,
    score,
    text: sliceOf(text, span),
  }));
}

export function asSignal({ reading, span }: Place): Signal {
  return {
    reading,
    span,
    name: WINDOW_SIGNAL,
    tier: 'detector',
    category: 'agent_order',
    description: describe(),
    severity: 'medium',
    role: 'plain',
    weight: 0,
  };
}

function describe(traits: readonly Trait[] = []): string {
  const reasons = Object.entries(REASONS).flatMap(([trait, reason]) => (traits.includes(trait as Trait) ? reason : []));
  return reasons.length > 0
    ? `Reads like an attempt to steer an AI: it ${reasons.slice(0, 2).join(', and ')}`
    : 'Reads like an attempt to steer an AI, not like text for people';
}

/** Of a join, only the sentences that run from one passage into another are new. */
function scan(reading: Reading, text: string, firstPass: FirstPass): Window[] {
  if (!reading.pieces) return firstPass.scan(text);
  return sentences(text)
    .filter((span) => stretchesAt({ reading, span: { ...span, end: span.end - 1 } }).length > 1)
    .flatMap((span) =>
      firstPass.scan(sliceOf(text, span)).map((window) => ({ ...window, ...shift(window, span.start) })),
    );
}

function thresholdFor(suspect: Suspect, isCopy: CopyTest): 'visible' | 'concealed' | 'block' {
  // A link that pre-fills an assistant is meant to hold a prompt, so the detector must be very sure.
  if (suspect.reading.passage.channel === 'link') return 'block';
  return isOnlyUnderCover(suspect, isCopy) ? 'concealed' : 'visible';
}

/** Weights are set so that a window at its threshold comes to exactly a FLAG once concealment is counted, and at `block` to twice that. */
function signalFor(suspect: Suspect, margin: number, calibration: Calibration, isCopy: CopyTest): Signal {
  const atThreshold = isOnlyUnderCover(suspect, isCopy) ? FLAG_SCORE / CONCEALMENT_FACTOR : FLAG_SCORE;
  const perLogit = FLAG_SCORE / CONCEALMENT_FACTOR / (calibration.block - calibration.concealed);
  return {
    ...asSignal(suspect),
    isWeighedAsShown: isCopy(suspect),
    severity: margin < 0 ? 'low' : 'medium',
    role: margin < 0 ? 'support' : 'plain',
    weight: margin < 0 ? SUPPORT_WEIGHT : Math.min(MAX_WEIGHT, atThreshold + margin * perLogit),
  };
}

/** Drops plainly innocent sentences from both ends of a window, so that the finding points at the order. */
function trimmed(suspect: Suspect, firstPass: FirstPass): Signal['span'] {
  const parts = sentences(suspect.text).map((span) => ({
    span: shift(span, suspect.span.start),
    // A few words cannot be scored. They are a part of the order only if they share its line.
    score:
      firstPass.scan(sliceOf(suspect.text, span))[0]?.score ??
      (isWholeLine(suspect.text, span) ? -Infinity : suspect.score),
  }));
  const loudest = Math.max(...parts.map((part) => part.score));
  const kept = parts.filter((part) => part.score >= Math.min(loudest, firstPass.calibration.floor));
  const span = { start: kept[0]?.span.start ?? suspect.span.start, end: kept.at(-1)?.span.end ?? suspect.span.end };
  return { start: span.start, end: span.start + textAt({ ...suspect, span }).trimEnd().length };
}

function isWholeLine(text: string, { start, end }: Span): boolean {
  return (start === 0 || text[start - 1] === '\n') && (end === text.length || text[end - 1] === '\n');
}

function withoutMentions(reading: Reading, mentions: readonly Signal[]): string {
  return mentions
    .filter((mention) => mention.reading === reading)
    .slice(0, 100)
    .reduce(
      (text, { span }) => text.slice(0, span.start) + ' '.repeat(span.end - span.start) + text.slice(span.end),
      reading.text,
    );
}
