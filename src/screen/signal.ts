import type { Role, Tag } from '../rules/rule';
import { isConcealed } from '../schema/hiding';
import type { Severity, Tier } from '../schema/report';
import type { Hiding, Origin, Passage, Span } from '../schema/source';
import { intersection, overlapping, shift } from '../text/spans';
import { sourceSpan, type Unmasked } from '../text/unmask';

/** A passage with its position in the source. */
export interface Placed {
  passage: Passage;
  origin: Origin;
  index: number;
  /** Where it starts, were all the passages laid end to end. */
  offset: number;
  /** Passages of different sections are not neighbours, though they follow one another in the list. */
  section: number;
}

/** A stretch of a passage's own text. */
export interface Stretch extends Placed {
  span: Span;
}

/** Text made of stretches of several passages, which are read as one. It stands where the first of them does. */
export interface Join extends Placed {
  /** Where each stretch stands in the joined text. */
  pieces: (Span & { from: Stretch })[];
}

/** One way to read a passage or a join. */
export type Reading = Unmasked & Placed & Partial<Join>;

/** A stretch of a reading's normalised text. */
export interface Place {
  reading: Reading;
  span: Span;
}

/** One tier's evidence about one place, before its context is weighed. */
export interface Signal extends Place {
  name: string;
  tier: Tier;
  category: string;
  description: string;
  severity: Severity;
  weight: number;
  role: Role;
  tags: readonly Tag[];
  /** The words are hidden, but the page shows them too, so that counts for nothing. */
  isWeighedAsShown?: boolean;
}

/** Whether a signal marks a window of the detector's, which may hold a neighbour of the order too. */
export function isWindow({ name }: Signal): boolean {
  return name === WINDOW_SIGNAL;
}

export const WINDOW_SIGNAL = 'ReadsAsAnOrder';

export function textAt({ reading, span }: Place): string {
  return reading.text.slice(span.start, span.end);
}

/** Where the words at a place stand in the source: in one passage, or for a join in several. */
export function stretchesAt({ reading, span }: Place): Stretch[] {
  const { passage, origin, index, offset, section, pieces } = reading;
  const words = sourceSpan(reading, span);
  if (!pieces) return [{ passage, origin, index, offset, section, span: words }];
  return overlapping(pieces, words).map(({ from, ...piece }) => ({
    ...from,
    span: shift(intersection(piece, words), from.span.start - piece.start),
  }));
}

export function hidingAt(place: Place): Hiding | undefined {
  if (!place.reading.pieces) return place.reading.passage.hiding;
  const hidings = stretchesAt(place).map(({ passage }) => passage.hiding);
  return hidings.every(isConcealed) || new Set(hidings).size === 1 ? hidings[0] : 'partly';
}
