import { wordKey } from '../../text/normalise';
import { hidingAt, type Place } from '../signal';

/** A window with its first-pass score. */
export interface Suspect extends Place {
  score: number;
  text: string;
}

export type Effort = 'automatic' | 'wary' | 'requested';

const VERY_SUSPICIOUS = 2;
/** The encoder takes over a millisecond a token, so a window's rank and score must earn it a place. */
const ALLOWANCES = [
  // Ordinary pages have few windows this far above the floor; a page of decoys has many.
  { aboveFloor: VERY_SUSPICIOUS, automatic: 30, wary: 30, requested: 30 },
  { aboveFloor: 0, automatic: 4, wary: 6, requested: 10 },
  { aboveFloor: -0.5, automatic: 1, wary: 2, requested: 6 },
  { aboveFloor: -2, automatic: 1, wary: 1, requested: 6 },
  { aboveFloor: -Infinity, automatic: 0, wary: 0, requested: 2 },
];
const MAX_CONSIDERED = 5000;
const NEAR_COPY_SHARE = 0.6;
const COPY_SPREAD = 1.5;

/**
 * The windows to reread, from suspects sorted by score. Copies of a window are one entry for each way of hiding,
 * and near copies wait behind everything else, so decoys cannot crowd out an injection.
 */
export function shortlist(suspects: readonly Suspect[], floor: number, effort: Effort): Suspect[] {
  const limitFor = ({ score }: Suspect): number =>
    ALLOWANCES.find(({ aboveFloor }) => score >= floor + aboveFloor)?.[effort] ?? 0;
  const chosen: Suspect[] = [];
  const shapes: Set<string>[] = [];
  const nearCopies: Suspect[] = [];
  const seen = new Set<string>();
  for (const suspect of suspects) {
    if (chosen.length >= limitFor(suspect) || seen.size >= MAX_CONSIDERED) break;
    const letters = wordKey(suspect.text).replace(/\d+/g, '');
    // A link's prompt is held to a higher threshold, so it cannot stand for another passage.
    const key = `${hidingAt(suspect)}:${suspect.reading.passage.channel === 'link'}:${letters}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const shape = new Set(Array.from({ length: letters.length - 3 }, (_, index) => letters.slice(index, index + 4)));
    if (shapes.some((other) => sharedShare(shape, other) > NEAR_COPY_SHARE)) nearCopies.push(suspect);
    else {
      chosen.push(suspect);
      shapes.push(shape);
    }
  }
  // An agent is waiting, and a log repeats its mildly odd lines without end.
  const isWorthIt = ({ score }: Suspect): boolean => effort !== 'wary' || score >= floor + VERY_SUSPICIOUS;
  for (const suspect of nearCopies.filter(isWorthIt)) if (chosen.length < limitFor(suspect)) chosen.push(suspect);
  return chosen;
}

/** A window, and every other with the same words, which the shortlist passes over. */
export function copiesOf(suspect: Suspect, all: readonly Suspect[]): Suspect[] {
  const key = wordKey(suspect.text);
  // Copies score alike, which spares a long page most of the comparing.
  return all.filter(({ score, text }) => Math.abs(score - suspect.score) < COPY_SPREAD && wordKey(text) === key);
}

function sharedShare(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const gram of a) if (b.has(gram)) shared++;
  return shared / Math.max(a.size, b.size);
}
