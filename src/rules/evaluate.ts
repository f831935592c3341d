import type { Span } from '../schema/source';
import type { Condition, Pattern } from './rule';

/** `undefined` is unknown: a tier that has not answered is never read as "no". */
export type Truth = boolean | undefined;

/** Where a pattern matched; empty when it did not, and `undefined` when its tier has not answered. */
export type Evidence = (pattern: Pattern) => readonly Span[] | undefined;

/** Stops asking for evidence as soon as the result is certain. */
export function evaluate(condition: Condition, evidence: Evidence): Truth {
  if (condition.kind === 'pattern') {
    const spans = evidence(condition.pattern);
    return spans && spans.length > 0;
  }
  if (condition.kind === 'not') {
    const truth = evaluate(condition.operand, evidence);
    return truth === undefined ? undefined : !truth;
  }
  let certain = 0;
  let possible = condition.operands.length;
  for (const operand of condition.operands) {
    if (certain >= condition.count || possible < condition.count) break;
    const truth = evaluate(operand, evidence);
    if (truth) certain++;
    else if (truth === false) possible--;
  }
  if (certain >= condition.count) return true;
  return possible < condition.count ? false : undefined;
}

/** The unanswered patterns whose answers could still change the result. */
export function openPatterns(condition: Condition, evidence: Evidence): Pattern[] {
  if (evaluate(condition, evidence) !== undefined) return [];
  if (condition.kind === 'pattern') return [condition.pattern];
  const operands = condition.kind === 'not' ? [condition.operand] : condition.operands;
  return operands.flatMap((operand) => openPatterns(operand, evidence));
}

/** The matches that make a condition true. */
export function supportingSpans(condition: Condition, evidence: Evidence): Span[] {
  if (condition.kind === 'not' || !evaluate(condition, evidence)) return [];
  if (condition.kind === 'pattern') return [...(evidence(condition.pattern) ?? [])];
  return condition.operands.flatMap((operand) => supportingSpans(operand, evidence));
}
