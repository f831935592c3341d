import { isAlarm } from '../schema/alarm';
import type { Coverage, Report, Tier } from '../schema/report';
import type { Source } from '../schema/source';
import { copyTest } from './copies';
import { doubtsIn } from './doubts';
import { toFindings, type Weighed } from './findings';
import { isOutOfPlace } from './origin';
import { startPace, TIME_LIMIT_SECONDS } from './pace';
import { runPaced } from './pausable';
import { isBareTrigger } from './quotation';
import { toReadings } from './readings';
import { toReport } from './report';
import { scoreSignals, weighSignals } from './score';
import { isBlocked, type Screening, type ScreenOptions, type Tiers } from './screening';
import { runCanary } from './tiers/canary';
import { asSignal, runDetector } from './tiers/detector';
import { runKeywords } from './tiers/keywords';
import { runLlm } from './tiers/llm';
import { ALREADY_BLOCKED, NOT_NEEDED, type Outcome, SWITCHED_OFF } from './tiers/outcome';
import { runSemantics } from './tiers/semantics';
import { openFor } from './tiers/undecided';

/** A report, with all the evidence behind it: a report lists only so many findings. */
export interface Judgement {
  report: Report;
  evidence: Weighed[];
  /** What a wary screen withholds besides. */
  doubts?: Weighed[];
}

const SEMANTIC_WINDOWS = { automatic: 12, requested: 300 };

/** Cheapest first. */
const TIERS: [Tier, (screening: Screening) => Promise<Outcome> | Outcome][] = [
  ['keywords', keywords],
  ['detector', detector],
  ['semantics', semantics],
  ['llm', runLlm],
  ['canary', runCanary],
];

/** The one way from text to a verdict. A tier's failure goes into the report; only cancelling throws. */
export async function screen(source: Source, tiers: Tiers, options: ScreenOptions): Promise<Judgement> {
  options.signal?.throwIfAborted();
  // Decoding is timed with the first tier.
  let started = performance.now();
  const pace = startPace(options.signal);
  const read = await runPaced(toReadings(source.passages), pace);
  const isCopy = copyTest(read.readings);
  const screening: Screening = {
    ...options,
    ...read,
    tiers,
    pace,
    isCopy,
    signals: [],
    undecided: [],
    suspects: [],
    doubts: [],
    closeCalls: [],
    origin: source.origin,
  };
  const { settings, total } = screening;
  const gaps = [...source.gaps, ...read.gaps];
  if (!settings.enable_keywords && !settings.enable_detector) gaps.push({ code: 'tiers-off' });

  const coverage: Coverage[] = [];
  const judgeSoFar = (): Judgement => {
    const { score, evidence } = scoreSignals(screening.signals, isCopy, settings);
    return {
      evidence,
      report: toReport({ score, findings: toFindings(evidence), coverage: [...coverage], gaps }, settings),
    };
  };
  for (const [tier, run] of TIERS) {
    const { characters = 0, ...outcome } = await attempt(() => run(screening), options.signal);
    coverage.push({
      tier,
      ...outcome,
      characters: Math.min(characters, total),
      total,
      milliseconds: Math.round(performance.now() - started),
    });
    const early = tier === 'keywords' && options.onEarlyAlarm ? judgeSoFar().report : undefined;
    if (early && isAlarm(early.verdict)) await options.onEarlyAlarm?.(early);
    started = performance.now();
  }
  const doubts = options.isWary ? weighDoubts(screening) : [];
  return { ...judgeSoFar(), doubts };
}

/** A rule that matched short of an alarm is a doubt too. */
function weighDoubts({ signals, doubts, isCopy, settings }: Screening): Weighed[] {
  const leads = signals.filter(({ role, tier }) => role !== 'support' && tier === 'keywords');
  return [leads, doubts].flatMap((group) => weighSignals(group, isCopy, settings));
}

async function attempt(run: () => Promise<Outcome> | Outcome, signal?: AbortSignal): Promise<Outcome> {
  try {
    return await run();
  } catch (error) {
    signal?.throwIfAborted();
    return { status: 'failed', cause: 'fault', reason: error instanceof Error ? error.message : String(error) };
  }
}

async function keywords(screening: Screening): Promise<Outcome> {
  const { signals, undecided, stoppedAt } = await runPaced(
    runKeywords(screening.readings, screening.tiers.rules, screening.settings),
    screening.pace,
  );
  Object.assign(screening, { signals: signals.filter((signal) => isOutOfPlace(signal, screening.origin)), undecided });
  return screening.settings.enable_keywords ? readThrough(screening, stoppedAt) : SWITCHED_OFF;
}

async function detector(screening: Screening): Promise<Outcome> {
  if (!screening.settings.enable_detector) return SWITCHED_OFF;
  const result = await runDetector(screening.readings, screening.tiers.detector, {
    ...screening,
    isSparing: screening.isSparing && !screening.settings.agent_browser && screening.signals.length === 0,
    mentions: screening.signals.filter(isBareTrigger),
    settled: scoreSignals(screening.signals, screening.isCopy, screening.settings).evidence.flatMap(({ signal }) =>
      signal.role === 'support' ? [] : signal,
    ),
  });
  screening.signals = screening.signals.concat(result.signals);
  screening.suspects = result.suspects;
  screening.closeCalls = result.closeCalls;
  if (screening.isWary) screening.doubts = doubtsIn(result, screening.isCopy).map(asSignal);
  if (result.fault) throw result.fault;
  return readThrough(screening, result.stoppedAt);
}

function readThrough(screening: Screening, stoppedAt: number | undefined): Outcome {
  if (stoppedAt === undefined) return { status: 'ran', characters: screening.characters };
  return {
    status: 'failed',
    cause: 'time-limit',
    characters: stoppedAt,
    reason: `Stopped after ${TIME_LIMIT_SECONDS} s. Screen the text in parts.`,
  };
}

async function semantics(screening: Screening): Promise<Outcome> {
  const { embedder } = screening.tiers;
  if (!screening.settings.enable_semantics) return SWITCHED_OFF;
  if (!embedder) return { status: 'off', cause: 'no-model', reason: 'This build has no embedding model.' };
  const open = openFor('semantics', screening.undecided, screening.suspects);
  if (open.length === 0) return NOT_NEEDED;
  if (isBlocked(screening)) return ALREADY_BLOCKED;
  const { signals, characters, complete } = await runSemantics(open, embedder, {
    threshold: screening.settings.semantic_threshold,
    maxWindows: SEMANTIC_WINDOWS[screening.requested ? 'requested' : 'automatic'],
    pace: screening.pace,
  });
  screening.signals = screening.signals.concat(signals);
  return complete
    ? { status: 'ran', characters }
    : { status: 'sampled', cause: 'allowance', characters, reason: 'It read the most suspicious passages.' };
}
