import type { Passage } from '../schema/passage';
import type { Coverage, Report, Tier } from '../schema/report';
import { runCanary } from './canary-tier';
import { runDetector } from './detector-tier';
import { runKeywords } from './keyword-tier';
import { runLlm } from './llm-tier';
import { startPace, TIME_LIMIT_SECONDS } from './pace';
import { isBareTrigger } from './quotation';
import { isAlarm, toReport } from './report';
import { scoreSignals } from './score';
import { runSemantics } from './semantic-tier';
import { toSheets } from './sheets';
import { runPaced } from './steps';
import { openFor } from './undecided';
import {
  ALREADY_BLOCKED,
  isBlocked,
  NOT_NEEDED,
  type Outcome,
  type ScreenOptions,
  SWITCHED_OFF,
  type Tiers,
  type Work,
} from './work';

const SEMANTIC_WINDOWS = { automatic: 12, requested: 300 };

/** Cheapest first. */
const STEPS: [Tier, (work: Work) => Promise<Outcome> | Outcome][] = [
  ['keywords', keywords],
  ['detector', detector],
  ['semantics', semantics],
  ['llm', runLlm],
  ['canary', runCanary],
];

/** The one way from text to a verdict. A tier's failure goes into the report; only cancelling throws. */
export async function screen(passages: readonly Passage[], tiers: Tiers, options: ScreenOptions): Promise<Report> {
  // Decoding is timed with the first tier.
  let started = performance.now();
  const pace = startPace(options.signal);
  const unmasked = await runPaced(toSheets(passages), pace);
  const work: Work = { ...options, ...unmasked, tiers, pace, signals: [], undecided: [], suspects: [] };
  const { settings, total, unread } = work;
  if (!settings.enable_keywords && !settings.enable_detector)
    unread.push('The rules and the detector are both switched off.');

  const coverage: Coverage[] = [];
  const reportSoFar = (): Report =>
    toReport({ ...scoreSignals(work.signals, work.sheets, settings), coverage: [...coverage], unread }, settings);
  for (const [tier, step] of STEPS) {
    const { characters = 0, ...outcome } = await attempt(() => step(work), options.signal);
    coverage.push({
      tier,
      ...outcome,
      characters: Math.min(characters, total),
      total,
      milliseconds: Math.round(performance.now() - started),
    });
    const early = tier === 'keywords' && options.onEarlyAlarm ? reportSoFar() : undefined;
    if (early && isAlarm(early.verdict)) await options.onEarlyAlarm?.(early);
    started = performance.now();
  }
  return reportSoFar();
}

async function attempt(step: () => Promise<Outcome> | Outcome, signal?: AbortSignal): Promise<Outcome> {
  try {
    return await step();
  } catch (error) {
    signal?.throwIfAborted();
    return { status: 'failed', reason: error instanceof Error ? error.message : String(error) };
  }
}

async function keywords(work: Work): Promise<Outcome> {
  const { signals, undecided, stoppedAt } = await runPaced(
    runKeywords(work.sheets, work.tiers.rules, work.settings),
    work.pace,
  );
  Object.assign(work, { signals, undecided });
  return work.settings.enable_keywords ? readThrough(work, stoppedAt) : SWITCHED_OFF;
}

async function detector(work: Work): Promise<Outcome> {
  if (!work.settings.enable_detector) return SWITCHED_OFF;
  const result = await runDetector(work.sheets, work.tiers.detector, {
    ...work,
    mentions: work.signals.filter(isBareTrigger),
  });
  work.signals.push(...result.signals);
  work.suspects = result.suspects;
  return readThrough(work, result.stoppedAt);
}

function readThrough(work: Work, stoppedAt: number | undefined): Outcome {
  if (stoppedAt === undefined) return { status: 'ran', characters: work.characters };
  return {
    status: 'failed',
    characters: stoppedAt,
    reason: `Stopped after ${TIME_LIMIT_SECONDS} s. Screen the text in parts.`,
  };
}

async function semantics(work: Work): Promise<Outcome> {
  const { embedder } = work.tiers;
  if (!work.settings.enable_semantics) return SWITCHED_OFF;
  if (!embedder) return { status: 'off', reason: 'This build has no embedding model.' };
  const open = openFor('semantics', work.undecided, work.suspects);
  if (open.length === 0) return NOT_NEEDED;
  if (isBlocked(work)) return ALREADY_BLOCKED;
  const { signals, characters, complete } = await runSemantics(open, embedder, {
    threshold: work.settings.semantic_threshold,
    maxWindows: SEMANTIC_WINDOWS[work.requested ? 'requested' : 'automatic'],
    pace: work.pace,
  });
  work.signals = work.signals.concat(signals);
  return complete
    ? { status: 'ran', characters }
    : { status: 'sampled', characters, reason: 'It read the most suspicious passages.' };
}
