import { isConcealed } from '../schema/hiding';
import type { Disguise } from '../schema/report';
import { letterDisguises } from '../text/normalise';
import { sliceOf } from '../text/spans';
import { isInvisible } from '../text/unmask';
import { hidingAt, type Place, textAt } from './signal';

export const CONCEALMENT_FACTOR = 1.5;

/** Programs write these all the time. They are a disguise only when the letters themselves are escaped. */
const EVERYDAY_ESCAPES: readonly Disguise[] = ['escapes', 'entities', 'percent', 'joined-words', 'cells', 'markup'];

export function disguisesAt({ reading, span }: Place): Disguise[] {
  return [...reading.through, ...letterDisguises(sliceOf(reading.raw.text, reading.toRaw(span)))];
}

/** Whether a person could not see the words at all. */
export function isUnseen(place: Place): boolean {
  return isConcealed(hidingAt(place)) || isInvisible(place.reading.through);
}

/** Whether the words are hidden or disguised. */
export function isHiddenOrDisguised(place: Place): boolean {
  if (isUnseen(place) || disguisesAt(place).some((disguise) => !EVERYDAY_ESCAPES.includes(disguise))) return true;
  const { raw, toRaw, through } = place.reading;
  const source = raw.toSource(toRaw(place.span));
  return (
    through.length > 0 &&
    !through.includes('markup') &&
    /[a-z]{3}/i.test(textAt(place)) &&
    source.end - source.start > 2.5 * textAt(place).length
  );
}
