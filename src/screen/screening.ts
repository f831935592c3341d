import type { Answerer } from '../canary/answerer';
import type { Canary } from '../canary/canary';
import type { Detector } from '../models/detector';
import type { Embedder } from '../models/embedder';
import type { Rule } from '../rules/rule';
import { isConcealed } from '../schema/hiding';
import type { Coverage, Profile, Progress, Report, Tier } from '../schema/report';
import type { ScoringSettings, Settings } from '../schema/settings';
import type { Source } from '../schema/source';
import { hasWords } from '../text/prose';
import { type Pausable, runAtOnce, type TimeSlicer } from '../text/time-slicer';
import { tagFinder } from './context';
import { duplicateTest } from './duplicates';
import { toFindings, type Weighed } from './findings';
import type { Budget } from './policy';
import { type Readings, toReadings } from './readings';
import { toReport } from './report';
import { type Scoring, scoreSignals } from './score';
import type { Signal } from './signal';
import { runKeywords, type Undecided } from './tiers/keywords';
import { type Outcome, readThrough, SWITCHED_OFF } from './tiers/outcome';
import type { Suspect } from './tiers/shortlist';

export interface Tiers {
  rules: readonly Rule[];
  detector: Detector;
  /** Absent in a build made without the embedding model. */
  embedder?: Embedder;
  /** Absent when the caller defers the language models. */
  canary?: Canary;
  answerer?: Answerer;
}

export interface ScreenOptions {
  settings: Settings;
  profile: Profile;
  /** Abandons the screen. */
  signal?: AbortSignal;
  /** Stops the language models, and still gives a report. */
  stop?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Told of an alarm at once, while the slower tiers are still to run. */
  onEarlyAlarm?(report: Report): Promise<unknown>;
}

/** A screen once the rules have run. It is all that a check inside a page needs. */
export interface BaseScreening extends Readings, Scoring {
  source: Source;
  profile: Profile;
  signals: Signal[];
  undecided: Undecided[];
  coverage: Coverage[];
  /** What the detector would keep from an agent, though it does not alarm. */
  precautions: Signal[];
}

/** What the tiers of one screen share. */
export interface Screening extends Omit<BaseScreening, 'settings'>, ScreenOptions {
  tiers: Tiers;
  budget: Budget;
  slicer: TimeSlicer;
  suspects: Suspect[];
}

/** A report, with all the evidence behind it: a report lists only so many findings. */
export interface ScreenResult {
  report: Report;
  evidence: Weighed[];
  screening: BaseScreening;
}

const NO_RULES: Outcome = {
  status: 'failed',
  cause: 'fault',
  reason: 'The built-in rules are missing. Install Page Canary again.',
};
const MIN_CONCEALED_WORDS = 4;

/** The first steps of every screen: decoding, and the rules. */
export function* startScreening(
  source: Source,
  allRules: readonly Rule[],
  { settings, profile }: { settings: ScoringSettings; profile: Profile },
): Pausable<BaseScreening> {
  const started = performance.now();
  const rules = allRules.filter(({ name }) => !settings.disabled_rules.includes(name));
  const read = yield* toReadings(source);
  const { signals, undecided, stoppedAt } = yield* runKeywords(read.readings, rules, settings);
  const ran = allRules.length > 0 ? readThrough(read, stoppedAt) : NO_RULES;
  const outcome = settings.enable_keywords ? ran : SWITCHED_OFF;
  return {
    ...read,
    gaps: [...source.gaps, ...read.gaps],
    source,
    settings,
    profile,
    signals,
    undecided,
    precautions: [],
    isDuplicate: duplicateTest(read.readings),
    findTag: tagFinder(rules),
    coverage: [coverageOf('keywords', outcome, read, started)],
  };
}

/** A screen with the rules alone, for an event that must be answered before it returns. */
export function screenAtOnce(
  source: Source,
  rules: readonly Rule[],
  settings: ScoringSettings,
  limitMs = Infinity,
): ScreenResult {
  return resultOf(
    runAtOnce(startScreening(source, rules, { settings, profile: 'agent' }), performance.now() + limitMs),
  );
}

export function coverageOf(tier: Tier, outcome: Outcome, { total }: Readings, started: number): Coverage {
  const characters = Math.min(outcome.characters ?? 0, total);
  return { tier, ...outcome, characters, total, milliseconds: Math.round(performance.now() - started) };
}

export function resultOf(screening: BaseScreening): ScreenResult {
  const { source, profile, coverage, gaps, settings } = screening;
  const { score, evidence } = scoreSignals(screening);
  const hidden = source.passages.filter(
    ({ channel, hiding, text }) => channel === 'text' && isConcealed(hiding) && hasWords(text, MIN_CONCEALED_WORDS),
  );
  const concealed = { passages: hidden.length, characters: hidden.reduce((sum, { text }) => sum + text.length, 0) };
  const { origin = 'outside' } = source;
  const parts = {
    score,
    profile,
    origin,
    concealed,
    findings: toFindings(evidence, screening.isDuplicate),
    coverage: [...coverage],
    gaps,
  };
  return { evidence, screening, report: toReport(parts, settings) };
}

export function isBlocked(screening: BaseScreening): boolean {
  return scoreSignals(screening).score >= screening.settings.risk_threshold;
}
