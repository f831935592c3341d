import { evaluate, supportingSpans } from '../rules/evaluate';
import type { Pattern, Rule, Tag } from '../rules/rule';
import type { Span } from '../schema/source';
import { overlaps } from '../text/spans';

/** Finds where the context rules with a tag match in a short text. */
export type FindTag = (tag: Tag, text: string) => Span[];

export function tagFinder(rules: readonly Rule[]): FindTag {
  const contextRules = rules.filter(({ role }) => role === 'context');
  return (tag, lines) => {
    const text = lines.replaceAll('\n', ' ');
    return contextRules
      .filter(({ tags }) => tags.includes(tag))
      .flatMap(({ condition, patterns }) => {
        const found = new Map(patterns.map((pattern) => [pattern, 'find' in pattern ? pattern.find(text) : undefined]));
        return [...found.values()]
          .flatMap((spans) => spans ?? [])
          .filter((span) => {
            // An exception cancels only the match that it overlaps.
            const here = (pattern: Pattern): Span[] | undefined =>
              found.get(pattern)?.filter((other) => overlaps(other, span));
            return evaluate(condition, here) && supportingSpans(condition, here).includes(span);
          });
      });
  };
}
