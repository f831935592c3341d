import { isAlarm } from '../schema/alarm';
import { TIME_LIMIT_SECONDS } from '../schema/limits';
import type { Tier } from '../schema/report';
import type { Source } from '../schema/source';
import { TimeSlicer } from '../text/time-slicer';
import { PROFILES } from './policy';
import {
  coverageOf,
  resultOf,
  type Screening,
  type ScreenOptions,
  type ScreenResult,
  startScreening,
  type Tiers,
} from './screening';
import { runCanary } from './tiers/canary';
import { runDetector } from './tiers/detector';
import { runLlm } from './tiers/llm';
import type { Outcome } from './tiers/outcome';
import { runSemantics } from './tiers/semantics';

const SLICE_MS = 40;

/** Those that follow the rules, the cheapest first. */
const TIERS: [Tier, (screening: Screening) => Promise<Outcome> | Outcome][] = [
  ['detector', runDetector],
  ['semantics', runSemantics],
  ['llm', runLlm],
  ['canary', runCanary],
];

/** The one way from text to a verdict. A tier's failure goes into the report; only cancelling throws. */
export async function screen(source: Source, tiers: Tiers, options: ScreenOptions): Promise<ScreenResult> {
  const { settings, profile, signal, onEarlyAlarm } = options;
  signal?.throwIfAborted();
  const slicer = new TimeSlicer({ sliceMs: SLICE_MS, seconds: TIME_LIMIT_SECONDS, signal });
  const base = await slicer.run(startScreening(source, tiers.rules, options));
  const screening: Screening = { ...base, ...options, tiers, slicer, budget: PROFILES[profile], suspects: [] };
  if (!settings.enable_keywords && !settings.enable_detector) screening.gaps.push({ code: 'tiers-off' });
  const early = onEarlyAlarm && resultOf(screening).report;
  if (early && isAlarm(early.verdict)) await onEarlyAlarm(early);

  for (const [tier, run] of TIERS) {
    const started = performance.now();
    const outcome = await (async () => run(screening))().catch((error: unknown): Outcome => {
      signal?.throwIfAborted();
      return { status: 'failed', cause: 'fault', reason: error instanceof Error ? error.message : String(error) };
    });
    screening.coverage.push(coverageOf(tier, outcome, screening, started));
  }
  return resultOf(screening);
}
