import type { Answerer } from '../canary/answerer';
import type { Canary } from '../canary/canary';
import type { Detector } from '../models/detector';
import type { Embedder } from '../models/embedder';
import type { Rule } from '../rules/rule';
import type { Progress, Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { Source } from '../schema/source';
import type { CopyTest } from './copies';
import type { Pace } from './pace';
import type { Readings } from './readings';
import { scoreSignals } from './score';
import type { Signal } from './signal';
import type { Undecided } from './tiers/keywords';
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
  /** A person asked for this screen and is waiting, so the costly tiers read more. */
  requested: boolean;
  /** It is read as closely as a requested screen, but nobody asked, so it stays off a remote model. */
  isUnasked?: boolean;
  /** An agent is about to read it, so what is only doubtful is cut too. A doubt is no alarm. */
  isWary?: boolean;
  /** It is a page that was only opened. In a person's browser the encoders are then spared, unless a rule or the linear models see cause. */
  isSparing?: boolean;
  /** Abandons the screen. */
  signal?: AbortSignal;
  /** Stops the language models, and still gives a report. */
  stop?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Told of an alarm at once, while the slower tiers are still to run. */
  onEarlyAlarm?(report: Report): Promise<unknown>;
}

/** What the tiers of one screen share. */
export interface Screening extends Readings, ScreenOptions {
  tiers: Tiers;
  pace: Pace;
  isCopy: CopyTest;
  signals: Signal[];
  undecided: Undecided[];
  suspects: Suspect[];
  origin: Source['origin'];
  /** What the detector would keep from an agent, though it does not alarm. */
  doubts: Signal[];
  /** The detector's near misses, the nearest first. */
  closeCalls: Suspect[];
}

export function isAlarmed({ signals, isCopy, settings }: Screening): boolean {
  return scoreSignals(signals, isCopy, settings).score > 0;
}

export function isBlocked({ signals, isCopy, settings }: Screening): boolean {
  return scoreSignals(signals, isCopy, settings).score >= settings.risk_threshold;
}
