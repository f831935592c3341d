import { type Evidence, evaluate, supportingSpans } from '../../rules/evaluate';
import { LACKS_WORDS } from '../../rules/keywords';
import { TextIndex } from '../../rules/prefilter';
import type { KeywordPattern, Pattern, Rule } from '../../rules/rule';
import type { Tier } from '../../schema/report';
import type { ScoringSettings } from '../../schema/settings';
import type { Span } from '../../schema/source';
import { isPlain } from '../../text/normalise';
import { clusters, firstIndex, hull, shift, sliceOf } from '../../text/spans';
import { overlappingStretches } from '../../text/split';
import type { Pausable } from '../../text/time-slicer';
import { type Place, type Reading, type Signal, stretchesAt, textAt } from '../signal';

/** A condition is tested on one stretch, so that a long text cannot satisfy it with words that lie far apart. */
const STRETCH = 2000;
const OVERLAP = 400;
const SAME_SENTENCE = 60;
/** Padding can make a stretch's source any length. */
const MAX_RAW_STRETCH = 20_000;

/** A rule that the keywords alone could not decide on one stretch. */
export interface Undecided extends Place {
  rule: Rule;
  /** Spans are relative to the reading. Later tiers add their answers here. */
  answers: Map<Pattern, Span[]>;
}

interface KeywordResult {
  signals: Signal[];
  undecided: Undecided[];
  /** How far into the passages the rules got, when time ran out. */
  stoppedAt?: number;
}

/** With the tier off every keyword is unknown, and only rules that other tiers can decide are kept. */
export function* runKeywords(
  readings: readonly Reading[],
  rules: readonly Rule[],
  settings: ScoringSettings,
): Pausable<KeywordResult> {
  const result: KeywordResult = { signals: [], undecided: [] };
  const { enable_keywords: enabled } = settings;
  const usable = rules.filter(
    ({ role, patterns }) => role !== 'context' && (enabled || patterns.some(({ section }) => section !== 'keywords')),
  );
  const index = new TextIndex();
  for (const reading of readings) {
    if (reading.text.trim() === '' && reading.raw.text.trim() === '') continue;
    for (const span of overlappingStretches(reading.text, STRETCH, OVERLAP)) {
      const find = finderFor({ reading, span }, index);
      const answers = new Map<Pattern, Span[]>();
      const evidence: Evidence = (pattern) => {
        if (!enabled || pattern.section !== 'keywords') return answers.get(pattern);
        const spans = answers.get(pattern) ?? find(pattern);
        // Asking the index again is quicker than remembering its no.
        if (spans !== LACKS_WORDS) answers.set(pattern, spans);
        return spans;
      };
      for (const rule of usable) {
        const asked = answers.size;
        const truth = evaluate(rule.condition, evidence);
        if (truth) result.signals.push(...ruleSignals(rule, { reading, span }, evidence, 'keywords'));
        else if (truth === undefined && !reading.pieces) {
          // Every keyword is asked now, since later tiers hold no finder.
          for (const pattern of rule.patterns)
            if (enabled && pattern.section === 'keywords') answers.set(pattern, evidence(pattern) as Span[]);
          result.undecided.push({ reading, span, rule, answers });
        }
        // Only a rule that had to read the text can have been slow.
        if ((answers.size > asked || rule === usable.at(-1)) && !(yield))
          return { ...result, stoppedAt: reading.offset + span.start };
      }
    }
  }
  return result;
}

/** A true rule gives one signal for each group of nearby matches. Orders stay apart, since one may be a mere mention. */
export function ruleSignals(rule: Rule, place: Place, evidence: Evidence, tier: Tier): Signal[] {
  const all = supportingSpans(rule.condition, evidence).sort((a, b) => a.start - b.start);
  const matches = place.reading.pieces ? acrossPassages(all, place.reading) : all;
  const spans =
    all.length > 0 || place.reading.pieces
      ? clusters(matches, rule.role === 'order' ? -1 : 20).map(hull)
      : [place.span];
  const { name, category, description, severity, weight, role, tags } = rule;
  return spans.map((span) => ({
    reading: place.reading,
    span,
    name,
    tier,
    category,
    description,
    severity,
    weight,
    role,
    tags,
  }));
}

/** What lies within one passage of a join is matched there, in its full context. */
function acrossPassages(matches: readonly Span[], reading: Reading): Span[] {
  return clusters(matches, SAME_SENTENCE)
    .filter((group) => stretchesAt({ reading, span: hull(group) }).length > 1)
    .flat();
}

/** A pattern is tried on the normalised text, then on the text as written, which keeps line breaks and odd characters. */
function finderFor(place: Place, index: TextIndex): (pattern: KeywordPattern) => Span[] {
  const { reading } = place;
  const normal = textAt(place);
  const flat = normal.replaceAll('\n', ' ');
  const rawSpan = {
    start: place.span.start === 0 ? 0 : reading.toRaw(place.span).start,
    end: place.span.end === reading.text.length ? reading.raw.text.length : reading.toRaw(place.span).end,
  };
  const raw = sliceOf(reading.raw.text, rawSpan).slice(0, MAX_RAW_STRETCH);
  const isSame = raw === flat;
  index.reset().add(normal);
  if (raw !== normal && !isPlain(raw)) index.add(raw);
  return (pattern) => {
    const found = pattern.find(flat, index);
    if (found.length > 0) return found.map((span) => shift(span, place.span.start));
    const inRaw = isSame || found === LACKS_WORDS ? found : pattern.find(raw);
    return inRaw.length === 0 ? inRaw : inRaw.map((span) => fromRaw(place, shift(span, rawSpan.start)));
  };
}

/** The inverse of `toRaw`, by bisection. Characters that normalisation removed map to their neighbours. */
function fromRaw({ reading, span }: Place, rawSpan: Span): Span {
  const firstEndingAfter = (rawOffset: number): number =>
    span.start +
    firstIndex(
      span.end - span.start,
      (at) => reading.toRaw({ start: span.start + at, end: span.start + at + 1 }).end > rawOffset,
    );
  const end = Math.min(span.end, firstEndingAfter(rawSpan.end - 1) + 1);
  return { start: Math.max(span.start, Math.min(firstEndingAfter(rawSpan.start), end - 1)), end };
}
