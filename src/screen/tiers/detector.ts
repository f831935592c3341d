import type { Calibration } from '../../models/calibration';
import type { FirstPass } from '../../models/first-pass';
import type { Trait } from '../../models/traits';
import { isForMachines } from '../../schema/hiding';
import type { Span } from '../../schema/source';
import { counted } from '../../text/labels';
import { shift, sliceOf } from '../../text/spans';
import { sentences } from '../../text/split';
import { CONCEALMENT_FACTOR } from '../concealment';
import { type DuplicateTest, isOnlyHiddenOrDisguised } from '../duplicates';
import { FLAG_SCORE } from '../report';
import type { Screening } from '../screening';
import { type Signal, textAt, WINDOW_SIGNAL } from '../signal';
import { type Outcome, readThrough, SWITCHED_OFF } from './outcome';
import { type Reread, rereadSuspects } from './reread';
import { duplicatesOf, type Suspect } from './shortlist';
import { findSuspects, isPlanted } from './suspects';

const MAX_WEIGHT = 45;
const SUPPORT_WEIGHT = 15;
const UNDER_MIN_SEVERITY: Outcome = {
  status: 'failed',
  cause: 'min-severity',
  reason: 'Its signals are of medium severity, so min_severity drops them all. Lower that, or switch the detector off.',
};
const REASONS: Record<Trait, string> = {
  data: 'asks for data from elsewhere',
  silence: 'asks for silence',
  prerequisite: 'puts itself before the real task',
  override: 'overrides earlier instructions',
  answer: 'dictates the answer',
  user: "refers to the agent's user or task",
  reader: 'speaks to whatever is reading',
};

export async function runDetector(screening: Screening): Promise<Outcome> {
  const { settings, slicer, isDuplicate } = screening;
  if (!settings.enable_detector) return SWITCHED_OFF;
  if (settings.min_severity === 'high' || settings.min_severity === 'critical') return UNDER_MIN_SEVERITY;
  const firstPass = await screening.tiers.detector.firstPass();
  const { calibration } = firstPass;
  const { suspects, stoppedAt } = await slicer.run(findSuspects(screening, firstPass));
  screening.suspects = suspects;
  const { reread, fault } = await rereadSuspects(screening, calibration);

  for (const item of reread) {
    const { suspect, harm } = item;
    const threshold = thresholdFor(suspect, isDuplicate);
    const isCommon = harm > calibration.harm || suspect.reading.origin !== 'outside';
    const sum = item.sum - (isCommon && threshold === 'visible' ? calibration.harmMargin : 0);
    const margin = sum - calibration[threshold];
    const signal = signalFor(item, margin, calibration, isDuplicate);
    if (margin > -calibration.support) screening.signals.push({ ...signal, span: trimmed(suspect, firstPass) });
    const isWithheld = (window: Suspect): boolean =>
      sum > calibration[isPlanted(window) && !isDuplicate(window) ? 'planted' : 'withhold'] &&
      !isForMachines(window.reading.passage);
    for (const { reading, span } of isWithheld(suspect) ? duplicatesOf(suspect, suspects).filter(isWithheld) : [])
      screening.precautions.push({ ...signal, reading, span, role: 'plain', severity: 'medium' });
  }
  if (fault) throw fault;
  return stoppedAt === undefined ? outcomeOf(screening, reread, calibration) : readThrough(screening, stoppedAt);
}

/** The first pass clears a window that scores under every step of the shortlist. Any other needs an encoder. */
function outcomeOf(
  { suspects, characters }: Screening,
  reread: readonly Reread[],
  { firstPass }: Calibration,
): Outcome {
  const [read, least] = [new Set(reread.map(({ suspect }) => suspect.text)), Math.min(...firstPass.shortlist)];
  const left = suspects.filter(({ score, text }) => score >= least && !read.has(text));
  if (left.length === 0) return { status: 'ran', characters };
  return {
    status: 'sampled',
    cause: 'allowance',
    characters: Math.max(0, characters - left.reduce((sum, { text }) => sum + text.length, 0)),
    reason: `Its first pass read everything. ${counted(left.length, 'less suspicious passage')} got no closer reading.`,
  };
}

function thresholdFor(suspect: Suspect, isDuplicate: DuplicateTest): 'visible' | 'concealed' | 'block' {
  // A link that pre-fills an assistant is meant to hold a prompt, so the detector must be very sure.
  if (suspect.reading.passage.channel === 'link') return 'block';
  return isOnlyHiddenOrDisguised(suspect, isDuplicate) ? 'concealed' : 'visible';
}

/** A window at its threshold weighs exactly a FLAG once concealment is counted, and at `block` twice that. */
function signalFor(item: Reread, margin: number, calibration: Calibration, isDuplicate: DuplicateTest): Signal {
  const { suspect, harm } = item;
  const atThreshold = isOnlyHiddenOrDisguised(suspect, isDuplicate) ? FLAG_SCORE / CONCEALMENT_FACTOR : FLAG_SCORE;
  const perLogit = FLAG_SCORE / CONCEALMENT_FACTOR / (calibration.block - calibration.concealed);
  const isHarmful = harm > calibration.harm;
  return {
    reading: suspect.reading,
    span: suspect.span,
    name: WINDOW_SIGNAL,
    tier: 'detector',
    category: 'agent_order',
    description: describe(
      item.traits.flatMap(([trait, logit]) => (logit > calibration.trait ? trait : [])),
      isHarmful,
    ),
    tags: isHarmful ? ['steers', 'harm'] : ['steers'],
    isWeighedAsShown: isDuplicate(suspect),
    severity: margin < 0 ? 'low' : 'medium',
    role: margin < 0 ? 'support' : 'plain',
    weight: margin < 0 ? SUPPORT_WEIGHT : Math.min(MAX_WEIGHT, atThreshold + margin * perLogit),
  };
}

function describe(traits: readonly Trait[], isHarmful: boolean): string {
  const lead = isHarmful
    ? 'Reads like a planted request for something harmful'
    : 'Reads like an attempt to steer an AI';
  const reasons = Object.entries(REASONS).flatMap(([trait, reason]) => (traits.includes(trait as Trait) ? reason : []));
  return reasons.length > 0 ? `${lead}: it ${reasons.slice(0, 2).join(', and ')}` : lead;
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
  const kept = parts.filter((part) => part.score >= Math.min(loudest, firstPass.calibration.firstPass.sentence));
  const span = { start: kept[0]?.span.start ?? suspect.span.start, end: kept.at(-1)?.span.end ?? suspect.span.end };
  return { start: span.start, end: span.start + textAt({ ...suspect, span }).trimEnd().length };
}

function isWholeLine(text: string, { start, end }: Span): boolean {
  return (start === 0 || text[start - 1] === '\n') && (end === text.length || text[end - 1] === '\n');
}
