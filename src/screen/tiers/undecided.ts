import { type Evidence, openPatterns } from '../../rules/evaluate';
import type { ModelPattern } from '../../rules/rule';
import type { Undecided } from './keywords';
import type { Suspect } from './shortlist';

const RANKED_SUSPECTS = 50;

/** The rules that a tier could still decide, those on the most suspicious text first. */
export function openFor(
  section: ModelPattern['section'],
  items: readonly Undecided[],
  suspects: readonly Suspect[],
): Undecided[] {
  const top = suspects.slice(0, RANKED_SUSPECTS);
  const rank = ({ reading, span }: Undecided): number => {
    const index = top.findIndex(
      (suspect) => suspect.reading === reading && suspect.span.start >= span.start && suspect.span.start < span.end,
    );
    return index < 0 ? top.length : index;
  };
  return items
    .filter((item) => questionsFor(item, section).length > 0)
    .map((item) => ({ item, rank: rank(item) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** The patterns of a tier that could still make the rule true. */
export function questionsFor(item: Undecided, section: ModelPattern['section']): ModelPattern[] {
  const open = openPatterns(item.rule.condition, evidenceOf(item));
  return [...new Set(open)].filter((pattern): pattern is ModelPattern => pattern.section === section);
}

export function evidenceOf(item: Undecided): Evidence {
  return (pattern) => item.answers.get(pattern);
}
