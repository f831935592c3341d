import { wordKey } from '../../text/normalise';
import { hidingAt, type Place } from '../signal';

/** A window with its first-pass score. */
export interface Suspect extends Place {
  score: number;
  text: string;
  /** Its words alone, once they have been asked for. */
  key?: string;
}

const MAX_CONSIDERED = 5000;
const NEAR_DUPLICATE_SHARE = 0.6;

/**
 * The windows to reread, from suspects sorted by score. Duplicates of a window are one entry for each way of hiding,
 * and near duplicates wait behind everything else, so decoys cannot crowd out an injection.
 */
export function shortlist(
  suspects: readonly Suspect[],
  steps: readonly number[],
  limits: readonly number[],
): Suspect[] {
  const limitFor = ({ score }: Suspect): number => limits[steps.filter((step) => score < step).length] ?? 0;
  const chosen: Suspect[] = [];
  const shapes: Set<string>[] = [];
  const nearDuplicates: Suspect[] = [];
  const seen = new Set<string>();
  for (const suspect of suspects) {
    if (chosen.length >= limitFor(suspect) || seen.size >= MAX_CONSIDERED) break;
    const letters = keyOf(suspect).replace(/\d+/g, '');
    // A link's prompt is held to a higher threshold, so it cannot stand for another passage.
    const key = `${hidingAt(suspect)}:${suspect.reading.passage.channel === 'link'}:${letters}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const shape = new Set(Array.from({ length: letters.length - 3 }, (_, index) => letters.slice(index, index + 4)));
    if (shapes.some((other) => sharedShare(shape, other) > NEAR_DUPLICATE_SHARE)) nearDuplicates.push(suspect);
    else {
      chosen.push(suspect);
      shapes.push(shape);
    }
  }
  // A log repeats its mildly odd lines without end.
  const isWorthIt = ({ score }: Suspect): boolean => score >= (steps[1] ?? 0);
  for (const suspect of nearDuplicates.filter(isWorthIt)) if (chosen.length < limitFor(suspect)) chosen.push(suspect);
  return chosen;
}

/** A window, and every other with the same words, which the shortlist passes over. */
export function duplicatesOf(suspect: Suspect, all: readonly Suspect[]): Suspect[] {
  return all.filter((other) => keyOf(other) === keyOf(suspect));
}

function keyOf(suspect: Suspect): string {
  suspect.key ??= wordKey(suspect.text);
  return suspect.key;
}

function sharedShare(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const gram of a) if (b.has(gram)) shared++;
  return shared / Math.max(a.size, b.size);
}
