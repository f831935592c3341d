import type { Canary } from '../canary/canary';
import type { Detector } from '../models/detector';
import type { Embedder } from '../models/embedder';
import type { Rule } from '../rules/rule';
import type { Passage } from '../schema/passage';
import type { Coverage, Report, Tier } from '../schema/report';
import type { Settings } from '../schema/settings';
import { runCanary } from './canary-tier';
import { runDetector } from './detector-tier';
import { runKeywords, type Undecided } from './keyword-tier';
import { type Pace, startPace, TIME_LIMIT_SECONDS } from './pace';
import { isBareTrigger } from './quotation';
import { isAlarm, toReport } from './report';
import { scoreSignals } from './score';
import { questionsFor, runSemantics } from './semantic-tier';
import { toSheets, type Unmasked } from './sheets';
import type { Suspect } from './shortlist';
import type { Place, Sheet, Signal } from './signal';

export interface Tiers {
  rules: readonly Rule[];
  detector: Detector;
  /** Absent in a build made without the embedding model. */
  embedder?: Embedder;
  /** Absent when the caller defers the canary. */
  canary?: Canary;
}

export interface ScreenOptions {
  settings: Settings;
  /** A person asked for this screen and is waiting, so the costly tiers read more. */
  requested: boolean;
  signal?: AbortSignal;
  /** Told of an alarm from the rules at once, while the slower tiers are still to run. */
  onEarlyAlarm?(report: Report): Promise<unknown>;
}

/** What the tiers of one screen share. */
interface Work extends Unmasked, ScreenOptions {
  tiers: Tiers;
  pace: Pace;
  signals: Signal[];
  undecided: Undecided[];
  suspects: Suspect[];
}

type Outcome = Pick<Coverage, 'status' | 'reason'> & { characters?: number };

const SWITCHED_OFF: Outcome = { status: 'off', reason: 'Switched off.' };
const NOT_NEEDED: Outcome = { status: 'skipped', reason: 'No rule needed it.' };
const ALREADY_BLOCKED: Outcome = { status: 'skipped', reason: 'The text was already blocked.' };
const SEMANTIC_WINDOWS = { automatic: 12, requested: 300 };

/** Cheapest first. */
const STEPS: [Tier, (work: Work) => Promise<Outcome> | Outcome][] = [
  ['keywords', keywords],
  ['detector', detector],
  ['semantics', semantics],
  ['llm', llm],
  ['canary', canary],
];

export function textPassages(text: string, where = 'text'): Passage[] {
  return [{ id: 0, text, channel: 'text', where }];
}

/** The one way from text to a verdict. A tier's failure goes into the report; only cancelling throws. */
export async function screen(passages: readonly Passage[], tiers: Tiers, options: ScreenOptions): Promise<Report> {
  // Decoding is timed with the first tier.
  let started = performance.now();
  const pace = startPace(options.signal);
  const work: Work = {
    ...options,
    ...(await toSheets(passages, pace)),
    tiers,
    pace,
    signals: [],
    undecided: [],
    suspects: [],
  };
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
  const { enable_keywords } = work.settings;
  const { signals, undecided, stoppedAt } = await runKeywords(
    work.sheets,
    work.tiers.rules,
    enable_keywords,
    work.pace,
  );
  Object.assign(work, { signals, undecided });
  return enable_keywords ? readThrough(work, stoppedAt) : SWITCHED_OFF;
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
  const open = work.undecided.filter((item) => questionsFor(item, 'semantics').length > 0);
  if (open.length === 0) return NOT_NEEDED;
  if (isBlocked(work)) return ALREADY_BLOCKED;
  const { signals, characters, complete } = await runSemantics(mostSuspiciousFirst(open, work.suspects), embedder, {
    threshold: work.settings.semantic_threshold,
    maxWindows: SEMANTIC_WINDOWS[work.requested ? 'requested' : 'automatic'],
    pace: work.pace,
  });
  work.signals = work.signals.concat(signals);
  return complete
    ? { status: 'ran', characters }
    : { status: 'sampled', characters, reason: 'It read the most suspicious passages.' };
}

function llm(work: Work): Outcome {
  const open = new Set(work.undecided.filter((item) => questionsFor(item, 'llm').length > 0).map((item) => item.rule));
  if (open.size === 0) return NOT_NEEDED;
  return { status: 'off', reason: `Rules left undecided, since no model answers "llm:" questions: ${open.size}.` };
}

async function canary(work: Work): Promise<Outcome> {
  const model = work.tiers.canary;
  if (!work.settings.enable_canary) return SWITCHED_OFF;
  if (isBlocked(work)) return ALREADY_BLOCKED;
  if (!model) return { status: 'skipped', reason: 'It waits until the tab is looked at.' };
  const { signals, characters } = await runCanary(canaryPlaces(work), model, {
    ...work,
    maxCharacters: work.settings.max_chars,
  });
  work.signals.push(...signals);
  const isWhole = work.sheets.reduce((sum, sheet) => sum + sheet.reading.text.length, 0) <= characters;
  return isWhole
    ? { status: 'ran', characters: work.characters, reason: model.label }
    : { status: 'sampled', characters, reason: model.label };
}

/** Whole passages where they are short, so that the canary sees an order with its context. */
function* canaryPlaces({ signals, suspects, sheets }: Work): Generator<Place> {
  const whole = (sheet: Sheet): Place => ({ sheet, span: { start: 0, end: sheet.reading.text.length } });
  for (const { sheet, span } of [...signals.toSorted((a, b) => b.weight - a.weight), ...suspects]) {
    const start = Math.max(0, span.start - 40);
    yield sheet.reading.text.length <= 400
      ? whole(sheet)
      : { sheet, span: { start, end: Math.min(sheet.reading.text.length, start + 400) } };
  }
  for (const sheet of sheets) yield whole(sheet);
}

function isBlocked({ signals, sheets, settings }: Work): boolean {
  return scoreSignals(signals, sheets, settings).score >= settings.risk_threshold;
}

function mostSuspiciousFirst(items: Undecided[], suspects: readonly Suspect[]): Undecided[] {
  const top = suspects.slice(0, 50);
  const rank = ({ sheet, span }: Undecided): number => {
    const index = top.findIndex(
      (suspect) => suspect.sheet === sheet && suspect.span.start >= span.start && suspect.span.start < span.end,
    );
    return index < 0 ? top.length : index;
  };
  return items
    .map((item) => ({ item, rank: rank(item) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
