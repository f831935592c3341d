import { evaluate, supportingSpans } from '../rules/evaluate';
import type { Pattern, Rule, Tag } from '../rules/rule';
import type { Span } from '../schema/source';

/** Finds where the context rules with a tag match in a short text. */
export type FindTag = (tag: Tag, text: string) => Span[];

export function tagFinder(rules: readonly Rule[]): FindTag {
  const contextRules = rules.filter(({ role }) => role === 'context');
  return (tag, lines) => {
    const text = lines.replaceAll('\n', ' ');
    const evidence = (pattern: Pattern): Span[] | undefined =>
      pattern.section === 'keywords' ? pattern.find(text) : undefined;
    return contextRules
      .filter(({ tags, condition }) => tags.includes(tag) && evaluate(condition, evidence))
      .flatMap(({ condition }) => supportingSpans(condition, evidence));
  };
}
