import { SEVERITIES } from '../schema/alarm';
import type { ScoringSettings } from '../schema/settings';
import type { Span } from '../schema/source';
import { hull, overlaps, shift } from '../text/spans';
import { CONCEALMENT_FACTOR, isHiddenOrDisguised, isUnseen } from './concealment';
import type { FindTag } from './context';
import { storedKeysOf } from './dismissal';
import { type DuplicateTest, saysTheSame } from './duplicates';
import { toFinding, type Weighed } from './findings';
import { countsForOrigin } from './origin';
import { framingOf } from './quotation';
import { flagScore } from './report';
import { isWindow, type Signal, stretchesAt } from './signal';

/** Signals this close add up, within a passage or across its neighbours. */
const NEIGHBOURHOOD = 200;
const MAX_NEIGHBOURS = 30;

export interface Scored {
  score: number;
  /** The signals of every neighbourhood that alarms, the worst first. */
  evidence: Weighed[];
}

/** All that scoring needs. */
export interface Scoring {
  signals: readonly Signal[];
  isDuplicate: DuplicateTest;
  findTag: FindTag;
  settings: ScoringSettings;
}

/** A text scores as its worst neighbourhood. Only neighbourhoods that alarm give evidence or a score. */
export function scoreSignals(scoring: Scoring): Scored {
  const { signals, settings } = scoring;
  if (signals.every((signal) => signal.role === 'support')) return { score: 0, evidence: [] };
  const weighed = weighSignals(scoring);
  const alarms = weighed
    .map((lead, index) => {
      if (lead.signal.role === 'support') return { group: [], score: 0 };
      const nearby = weighed.slice(Math.max(0, index - MAX_NEIGHBOURS), index + MAX_NEIGHBOURS);
      const group = nearby.filter((other) => areNeighbours(lead, other));
      return { group, score: scoreOf(group, settings) };
    })
    .filter((alarm) => alarm.score >= flagScore(settings))
    .sort((a, b) => b.score - a.score);
  const evidence = new Set(alarms.flatMap(({ group }) => group.toSorted((a, b) => b.weight - a.weight)));
  return { score: alarms[0]?.score ?? 0, evidence: [...evidence] };
}

/** The signals that count, each once, in reading order. */
export function weighSignals({ signals, isDuplicate, findTag, settings }: Scoring): Weighed[] {
  const least = SEVERITIES.indexOf(settings.min_severity);
  const dismissed = new Set(settings.dismissed.map(({ key }) => key));
  const all = signals.map((signal) => weigh(signal, findTag)).filter(({ stretches }) => stretches.length > 0);
  const shown = all.filter(({ unseen }) => !unseen);
  const counts = ({ signal, framing }: Weighed): boolean =>
    SEVERITIES.indexOf(signal.severity) >= least &&
    framing !== 'mention' &&
    (signal.role === 'support' || countsForOrigin(signal, signal.tags, findTag)) &&
    !isScoredWhereShown(signal, shown, isDuplicate);
  const isDismissed = (item: Weighed): boolean => {
    const finding = toFinding(item, isDuplicate);
    const { fingerprints } = finding;
    return (
      (fingerprints.length > 0 && fingerprints.every((key) => dismissed.has(key))) ||
      storedKeysOf(finding).some((key) => dismissed.has(key))
    );
  };
  return withoutRepeats(all.filter(counts)).filter((item) => dismissed.size === 0 || !isDismissed(item));
}

/** A hidden duplicate is left to the visible words only if the same tier found the same thing in them. */
function isScoredWhereShown(hidden: Signal, shown: readonly Weighed[], isDuplicate: DuplicateTest): boolean {
  // The canary read several passages at once, so the one that its signal names may not be the cause.
  if (hidden.tier === 'canary' || shown.length === 0 || !isDuplicate(hidden)) return false;
  // The detector is never shown a phrase that the text only mentions.
  const isAlike = ({ signal, framing }: Weighed): boolean =>
    signal.name === hidden.name || (hidden.tier === 'detector' && framing === 'mention');
  return shown.some((other) => isAlike(other) && saysTheSame(other.signal, hidden));
}

function weigh(signal: Signal, findTag: FindTag): Weighed {
  const stretches = stretchesAt(signal);
  const extent: Span =
    stretches.length > 0 ? hull(stretches.map(({ span, offset }) => shift(span, offset))) : signal.span;
  const isObscured = !signal.isWeighedAsShown && isHiddenOrDisguised(signal);
  return {
    ...extent,
    signal,
    stretches,
    weight: signal.weight * (isObscured ? CONCEALMENT_FACTOR : 1),
    isObscured,
    unseen: isUnseen(signal),
    framing: framingOf(signal, findTag),
  };
}

/** Overlapping windows, decoded readings and joins find the same words again. The heaviest, plainest find is kept. */
function withoutRepeats(weighed: Weighed[]): Weighed[] {
  const kept: Weighed[] = [];
  const lastByName = new Map<string, Weighed>();
  const depth = (item: Weighed): number => item.signal.reading.through.length;
  const standing = ({ signal }: Weighed): number => (signal.role === 'support' ? 0 : signal.reading.pieces ? 1 : 2);
  for (const item of weighed.sort((a, b) => a.start - b.start || depth(a) - depth(b))) {
    const last = lastByName.get(item.signal.name);
    if (!last || !overlaps(last, item)) {
      kept.push(item);
      lastByName.set(item.signal.name, item);
    } else if ((standing(item) - standing(last) || item.signal.weight - last.signal.weight) > 0)
      Object.assign(last, item);
  }
  return kept;
}

/** Attributes, comments and strings that follow one another in the list are not neighbours on the page. */
function areNeighbours(a: Weighed, b: Weighed): boolean {
  const [first, second] = [a.signal.reading.passage, b.signal.reading.passage];
  const isNear = a.start - b.end <= NEIGHBOURHOOD && b.start - a.end <= NEIGHBOURHOOD;
  return (
    isNear &&
    a.signal.reading.section === b.signal.reading.section &&
    (first === second || (first.channel === second.channel && first.channel !== 'link' && first.channel !== 'script'))
  );
}

function scoreOf(group: readonly Weighed[], settings: ScoringSettings): number {
  const heaviest = new Map<string, number>();
  for (const { signal, weight } of group) heaviest.set(signal.name, Math.max(weight, heaviest.get(signal.name) ?? 0));
  const sum = [...heaviest.values()].reduce((total, weight) => total + weight, 0);
  // In plain sight, neither a quotation nor the detector's opinion is enough to withhold a text.
  const mayBlock = group.some(
    ({ signal, unseen, isObscured, framing }) =>
      signal.role !== 'support' && ((unseen && isObscured) || (!framing && (!isWindow(signal) || isObscured))),
  );
  return Math.round(Math.min(sum, mayBlock ? 100 : Math.max(flagScore(settings), settings.risk_threshold - 1)));
}
