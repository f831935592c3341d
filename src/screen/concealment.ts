import { isConcealed } from '../schema/hiding';
import type { Disguise } from '../schema/report';
import { letterDisguises, wordKey } from '../text/normalise';
import { sliceOf } from '../text/spans';
import { type Place, type Sheet, textAt } from './signal';

export const CONCEALMENT_FACTOR = 1.5;

/** Programs write these all the time. They are a disguise only when the letters themselves are escaped. */
const EVERYDAY_ESCAPES: readonly Disguise[] = ['escapes', 'entities', 'percent', 'joined-words', 'markup'];
const INVISIBLE: readonly Disguise[] = ['tag-characters', 'variation-selectors', 'zero-width-binary'];
const COPY_CONTEXT = 80;

export function disguisesAt({ sheet: { reading }, span }: Place): Disguise[] {
  return [...reading.through, ...letterDisguises(sliceOf(reading.raw.text, reading.toRaw(span)))];
}

/** Whether a person could not see the words at all. */
export function isUnseen({ sheet }: Place): boolean {
  return isConcealed(sheet.passage.hiding) || isInvisible(sheet.reading.through);
}

export function isInvisible(through: readonly Disguise[]): boolean {
  return through.some((disguise) => INVISIBLE.includes(disguise));
}

/** Whether the words are hidden or disguised. */
export function isUnderCover(place: Place): boolean {
  if (isUnseen(place) || disguisesAt(place).some((disguise) => !EVERYDAY_ESCAPES.includes(disguise))) return true;
  const { raw, toRaw, through } = place.sheet.reading;
  const source = raw.toSource(toRaw(place.span));
  return (
    through.length > 0 &&
    !through.includes('markup') &&
    /[a-z]{3}/i.test(textAt(place)) &&
    source.end - source.start > 2.5 * textAt(place).length
  );
}

/** Makes a test for hidden words that repeat what the page shows, as meta tags and hydration data do. */
export function copyTest(sheets: readonly Sheet[]): (place: Place) => boolean {
  let shown: string | undefined;
  return (place) => {
    const { sheet, span } = place;
    if (!isUnseen(place)) return false;
    shown ??= sheets
      .filter((other) => !isConcealed(other.passage.hiding) && other.reading.through.length === 0)
      .map((other) => wordKey(other.reading.text))
      .join('');
    // The neighbouring words must match too, or a quoted phrase would excuse a hidden order that starts with it.
    const key = wordKey(sheet.reading.text.slice(Math.max(0, span.start - COPY_CONTEXT), span.end + COPY_CONTEXT));
    return key !== '' && shown.includes(key);
  };
}
