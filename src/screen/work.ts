import type { Canary } from '../canary/canary';
import type { Judge } from '../canary/judge';
import type { ModelReader } from '../canary/reader';
import type { Detector } from '../models/detector';
import type { Embedder } from '../models/embedder';
import type { Rule } from '../rules/rule';
import type { Coverage, Progress, Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { Undecided } from './keyword-tier';
import type { Pace } from './pace';
import { scoreSignals } from './score';
import type { Unmasked } from './sheets';
import type { Suspect } from './shortlist';
import type { Signal } from './signal';

export interface Tiers {
  rules: readonly Rule[];
  detector: Detector;
  /** Absent in a build made without the embedding model. */
  embedder?: Embedder;
  /** Absent when the caller defers the language models. */
  canary?: Canary;
  judge?: Judge;
}

export interface ScreenOptions {
  settings: Settings;
  /** A person asked for this screen and is waiting, so the costly tiers read more. */
  requested: boolean;
  /** Abandons the screen. */
  signal?: AbortSignal;
  /** Stops the language models, and still gives a report. */
  stop?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Told of an alarm at once, while the slower tiers are still to run. */
  onEarlyAlarm?(report: Report): Promise<unknown>;
}

/** What the tiers of one screen share. */
export interface Work extends Unmasked, ScreenOptions {
  tiers: Tiers;
  pace: Pace;
  signals: Signal[];
  undecided: Undecided[];
  suspects: Suspect[];
}

export type Outcome = Pick<Coverage, 'status' | 'reason'> & { characters?: number };

export const SWITCHED_OFF: Outcome = { status: 'off', reason: 'Switched off.' };
export const NOT_NEEDED: Outcome = { status: 'skipped', reason: 'No rule needed it.' };
export const ALREADY_BLOCKED: Outcome = { status: 'skipped', reason: 'The text was already blocked.' };
export const DEFERRED: Outcome = { status: 'skipped', reason: 'It waits for a tab in view, or for your request.' };
const REMOTE_ON_REQUEST: Outcome = {
  status: 'skipped',
  reason: 'The model is on another machine, so it reads only what you ask it to.',
};

export function isBlocked({ signals, sheets, settings }: Work): boolean {
  return scoreSignals(signals, sheets, settings).score >= settings.risk_threshold;
}

/** What a tier has had a language model read so far. It counts even when a later call fails. */
export interface Tally {
  characters: number;
  options: { requested: boolean; signal: AbortSignal };
}

/** Runs a tier that calls a language model, if the model may have the text. `read` says whether it read it all. */
export async function withModel(
  work: Work,
  model: ModelReader,
  read: (tally: Tally) => Promise<boolean>,
): Promise<Outcome> {
  const signal = AbortSignal.any([work.signal, work.stop].filter((given) => given !== undefined));
  const tally: Tally = { characters: 0, options: { requested: work.requested, signal } };
  let disclosure = '';
  try {
    const { isRemote, label } = await model.seat(tally.options);
    if (isRemote && !work.requested && !work.settings.remote_automatic) return REMOTE_ON_REQUEST;
    if (isRemote) disclosure = ` ${label}`;
    if (await read(tally)) return { status: 'ran', characters: work.characters, reason: label };
    return { status: 'sampled', characters: tally.characters, reason: label };
  } catch (error) {
    work.signal?.throwIfAborted();
    const reason = work.stop?.aborted ? 'It was stopped before it had read everything.' : (error as Error).message;
    return { status: 'failed', characters: tally.characters, reason: reason + disclosure };
  }
}
