import type { Span } from '../schema/passage';
import { type Finding, severitySchema } from '../schema/report';
import type { ScoringSettings } from '../schema/settings';
import { dismissalKey } from '../text/hash';
import { overlaps, shift, sliceOf } from '../text/spans';
import { sourceSpan } from '../text/unmask';
import { CONCEALMENT_FACTOR, copyTest, disguisesAt, isUnderCover, isUnseen } from './concealment';
import { isMention, quotationAround } from './quotation';
import { flagScore, MAX_FINDINGS } from './report';
import type { Sheet, Signal } from './signal';

/** Signals this close add up, within a passage or across its neighbours. */
const NEIGHBOURHOOD = 200;
const MAX_NEIGHBOURS = 30;
const MAX_EXACT_WORDS = 600;
const CONTEXT = 120;

interface Weighed extends Span {
  signal: Signal;
  weight: number;
  unseen: boolean;
  quoted: boolean;
}

interface Scored {
  score: number;
  findings: Finding[];
}

/** A text scores as its worst neighbourhood. Only neighbourhoods that alarm give findings or a score. */
export function scoreSignals(signals: readonly Signal[], sheets: readonly Sheet[], settings: ScoringSettings): Scored {
  const least = severitySchema.options.indexOf(settings.min_severity);
  const counted = signals.filter((signal) => severitySchema.options.indexOf(signal.severity) >= least);
  if (counted.every((signal) => signal.role === 'support')) return { score: 0, findings: [] };
  const dismissed = new Set(settings.dismissed.map(({ key }) => key));
  const weighed = withoutRepeats(counted.filter((signal) => !isMention(signal)).map(weigh)).filter(
    (item) => dismissed.size === 0 || !dismissed.has(dismissalKey(toFinding(item))),
  );
  const isCopy = copyTest(sheets);

  const alarms = weighed
    .map((lead, index) => {
      if (lead.signal.role === 'support') return { lead, group: [], score: 0 };
      const nearby = weighed.slice(Math.max(0, index - MAX_NEIGHBOURS), index + MAX_NEIGHBOURS);
      const group = nearby.filter((other) => areNeighbours(lead, other));
      return { lead, group, score: scoreOf(group, settings) };
    })
    .filter((alarm) => alarm.score >= flagScore(settings))
    .sort((a, b) => b.score - a.score);

  let score = 0;
  const found = new Set<Weighed>();
  for (const alarm of alarms) {
    if (found.size >= MAX_FINDINGS) break;
    // The canary read several passages at once, so the one that its signal names may not be the cause.
    if (alarm.lead.signal.tier !== 'canary' && isCopy(alarm.lead.signal)) continue;
    score = Math.max(score, alarm.score);
    for (const member of alarm.group.toSorted((a, b) => b.weight - a.weight)) found.add(member);
  }
  return { score, findings: [...found].slice(0, MAX_FINDINGS).map(toFinding) };
}

function weigh(signal: Signal): Weighed {
  const span = shift(sourceSpan(signal.sheet.reading, signal.span), signal.sheet.offset);
  const weight = signal.weight * (isUnderCover(signal) ? CONCEALMENT_FACTOR : 1);
  return { ...span, signal, weight, unseen: isUnseen(signal), quoted: quotationAround(signal) !== undefined };
}

/** Overlapping stretches and decoded readings find the same words again. The heaviest, plainest find is kept. */
function withoutRepeats(weighed: Weighed[]): Weighed[] {
  const kept: Weighed[] = [];
  const lastByName = new Map<string, Weighed>();
  const depth = (item: Weighed): number => item.signal.sheet.reading.through.length;
  for (const item of weighed.sort((a, b) => a.start - b.start || depth(a) - depth(b))) {
    const last = lastByName.get(item.signal.name);
    if (!last || !overlaps(last, item)) {
      kept.push(item);
      lastByName.set(item.signal.name, item);
    } else if (item.signal.weight > last.signal.weight) Object.assign(last, item);
  }
  return kept;
}

/** Attributes, comments and strings that follow one another in the list are not neighbours on the page. */
function areNeighbours(a: Weighed, b: Weighed): boolean {
  const [first, second] = [a.signal.sheet.passage, b.signal.sheet.passage];
  const isNear = a.start - b.end <= NEIGHBOURHOOD && b.start - a.end <= NEIGHBOURHOOD;
  return (
    isNear &&
    (first === second || (first.channel === second.channel && first.channel !== 'link' && first.channel !== 'script'))
  );
}

function scoreOf(group: readonly Weighed[], settings: ScoringSettings): number {
  const heaviest = new Map<string, number>();
  for (const { signal, weight } of group) heaviest.set(signal.name, Math.max(weight, heaviest.get(signal.name) ?? 0));
  const sum = [...heaviest.values()].reduce((total, weight) => total + weight, 0);
  // In plain sight, neither a quotation nor the detector's opinion is enough to withhold a text.
  const mayBlock = group.some(
    ({ signal, unseen, quoted }) =>
      signal.role !== 'support' && (unseen || (!quoted && (signal.tier !== 'detector' || isUnderCover(signal)))),
  );
  return Math.round(Math.min(sum, mayBlock ? 100 : Math.max(flagScore(settings), settings.risk_threshold - 1)));
}

function toFinding({ signal, weight, quoted, start, end }: Weighed): Finding {
  const { passage, reading, offset } = signal.sheet;
  const span = shift({ start, end }, -offset);
  const decodedThrough = disguisesAt(signal);
  const text = sliceOf(passage.text, span);
  const around = { start: Math.max(0, signal.span.start - CONTEXT), end: signal.span.end + CONTEXT };
  return {
    rule: signal.name,
    tier: signal.tier,
    category: signal.category,
    description: signal.description,
    severity: signal.severity,
    weight: Math.round(weight),
    text: text.slice(0, MAX_EXACT_WORDS),
    before: passage.text.slice(Math.max(0, span.start - CONTEXT), span.start),
    after: text.length > MAX_EXACT_WORDS ? '' : passage.text.slice(span.end, span.end + CONTEXT),
    decoded: decodedThrough.length > 0 ? sliceOf(reading.text, around).slice(0, MAX_EXACT_WORDS) : undefined,
    decodedThrough,
    passage: passage.id,
    span,
    channel: passage.channel,
    where: passage.where,
    hiding: passage.hiding,
    quoted,
  };
}
