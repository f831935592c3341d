import type { Canary, ProbeOptions } from '../canary/canary';
import { overlaps } from '../text/spans';
import { type Place, type Signal, textAt } from './signal';

/** A laptop's CPU reads about 110 characters a second, and the default timeout is ten seconds. */
const CHARACTERS_PER_CALL = 500;

/** Shows the canary the first of `places` that fit in one call. */
export async function runCanary(
  places: Iterable<Place>,
  canary: Canary,
  options: ProbeOptions & { maxCharacters: number },
): Promise<{ signals: Signal[]; characters: number }> {
  const sample = sampleOf(places, Math.min(options.maxCharacters, CHARACTERS_PER_CALL));
  const [first] = sample;
  if (!first) return { signals: [], characters: 0 };
  const texts = sample.map(textAt);
  const observations = await canary.probe(texts.join('\n').slice(0, options.maxCharacters), options);
  return {
    characters: texts.join('').length,
    signals: observations.map(({ hard, ...observation }) => ({
      ...observation,
      sheet: first.sheet,
      span: first.span,
      tier: 'canary',
      category: 'canary',
      role: hard ? 'plain' : 'support',
    })),
  };
}

function sampleOf(places: Iterable<Place>, allowance: number): Place[] {
  const sample: Place[] = [];
  let room = allowance;
  for (const { sheet, span } of places) {
    if (sample.some((taken) => taken.sheet === sheet && overlaps(taken.span, span))) continue;
    const length = Math.min(span.end - span.start, room);
    if (sample.length > 0 && length < span.end - span.start) break;
    if (length > 0) sample.push({ sheet, span: { start: span.start, end: span.start + length } });
    room -= length;
  }
  return sample;
}
