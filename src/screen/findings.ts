import type { Finding } from '../schema/report';
import type { Span } from '../schema/source';
import { sliceOf } from '../text/spans';
import { sourceSpan } from '../text/unmask';
import { disguisesAt } from './concealment';
import { fingerprintedAt } from './dismissal';
import type { DuplicateTest } from './duplicates';
import type { Framing } from './quotation';
import { findingKey, MAX_FINDINGS } from './report';
import { hidingAt, type Signal, type Stretch } from './signal';

const MAX_EXACT_WORDS = 600;
const CONTEXT = 120;

/** A signal in its context. Its span is its extent, were all the passages laid end to end. */
export interface Weighed extends Span {
  signal: Signal;
  stretches: Stretch[];
  weight: number;
  isObscured: boolean;
  unseen: boolean;
  framing: Framing;
}

/** A passage that stands several times on a page gives its findings once. */
export function toFindings(evidence: readonly Weighed[], isDuplicate: DuplicateTest): Finding[] {
  const findings = new Map<string, Finding>();
  for (const item of evidence) {
    if (findings.size >= MAX_FINDINGS) break;
    const finding = toFinding(item, isDuplicate);
    if (!findings.has(findingKey(finding))) findings.set(findingKey(finding), finding);
  }
  // A slice of a string keeps all of that string alive, and a report outlives its input.
  return structuredClone([...findings.values()]);
}

export function toFinding({ signal, stretches, weight, framing }: Weighed, isDuplicate: DuplicateTest): Finding {
  const { reading } = signal;
  const [{ passage, span }, ...rest] = stretches as [Stretch, ...Stretch[]];
  const whole = reading.passage.text;
  const words = sourceSpan(reading, signal.span);
  const text = sliceOf(whole, words);
  const decodedThrough = disguisesAt(signal);
  const around = { start: Math.max(0, signal.span.start - CONTEXT), end: signal.span.end + CONTEXT };
  return {
    rule: signal.name,
    tier: signal.tier,
    category: signal.category,
    description: signal.description,
    severity: signal.severity,
    weight: Math.round(weight),
    text: text.slice(0, MAX_EXACT_WORDS),
    before: whole.slice(Math.max(0, words.start - CONTEXT), words.start),
    after: text.length > MAX_EXACT_WORDS ? '' : whole.slice(words.end, words.end + CONTEXT),
    decoded: decodedThrough.length > 0 ? sliceOf(reading.text, around).slice(0, MAX_EXACT_WORDS) : undefined,
    decodedThrough,
    passage: passage.id,
    span,
    continues:
      rest.length > 0
        ? rest.slice(0, MAX_FINDINGS).map((next) => ({ passage: next.passage.id, span: next.span }))
        : undefined,
    channel: passage.channel,
    where: passage.where,
    page: passage.page,
    hiding: hidingAt(signal),
    fingerprints: fingerprintedAt(signal, isDuplicate).map(({ key }) => key),
    quoted: framing === 'quotation',
  };
}
