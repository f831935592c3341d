import type { Tag } from '../rules/rule';
import type { Span } from '../schema/source';
import { isHiddenOrDisguised } from './concealment';
import type { FindTag } from './context';
import { ALARMS_ON } from './policy';
import type { Place } from './signal';

const REACH = 250;

/** Whether a signal with these tags counts in text of its origin. Hidden or disguised words count in any. */
export function countsForOrigin(place: Place, tags: readonly Tag[], findTag: FindTag): boolean {
  const { reading, span } = place;
  const wanted = ALARMS_ON[reading.origin][reading.passage.isCode ? 'code' : 'prose'];
  if ((wanted.includes('steers') && tags.length > 0) || isHiddenOrDisguised(place)) return true;
  const from = Math.max(0, span.start - REACH);
  const nearby = reading.text.slice(from, span.end + REACH);
  const isInside = (tag: Tag, at: number): boolean =>
    findTag(tag, nearby).some(({ start, end }) => start < at && at < end);
  // To forbid a goal is not to ask for it.
  const isAsked = ({ start }: Span): boolean => !isInside('prohibition', start) && !isInside('precedence', start);
  return wanted.some(
    (tag) => (tags.includes(tag) && !isInside('precedence', span.start - from)) || findTag(tag, nearby).some(isAsked),
  );
}
