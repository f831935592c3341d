import type { Detector } from '../../models/detector';
import type { Trait } from '../../models/traits';
import { isEnglish } from '../../text/english';
import { overlaps } from '../../text/spans';
import type { Pace } from '../pace';
import type { Place } from '../signal';
import type { Effort, Suspect } from './shortlist';

/** A window that an encoder read, with the sum of every stage's log-odds. */
export interface Reread {
  suspect: Suspect;
  sum: number;
  traits?: Trait[];
}

/** Run together, the labels of a menu or a form read like a terse order. */
const LIST_DISCOUNT = 2;
/** The large encoder takes three times as long as the small one. */
const CONSULTATIONS: Record<Effort, number> = { automatic: 3, wary: 3, requested: 6 };

/** The small encoder reads the shortlist, and the large one what that leaves undecided, unless a rule has `settled` it. */
export async function rereadSuspects(
  shortlisted: readonly Suspect[],
  detector: Detector,
  { effort, pace, settled }: { effort: Effort; pace: Pace; settled: readonly Place[] },
): Promise<{ reread: Reread[]; fault?: Error }> {
  const { firstPassShare, undecided, largeShare } = (await detector.firstPass()).calibration;
  const reread: (Reread & { small: number })[] = [];
  for (const suspect of shortlisted) {
    await pace();
    const small = await detector.reread(suspect.text);
    const sum = small + firstPassShare * suspect.score - (isList(suspect.text) ? LIST_DISCOUNT : 0);
    reread.push({ suspect, small, sum });
  }
  const isSettled = ({ reading, span }: Place): boolean =>
    settled.some((place) => place.reading === reading && overlaps(place.span, span));
  const open = reread
    .filter(({ sum, suspect }) => sum > undecided[0] && sum < undecided[1] && !isSettled(suspect))
    .filter(({ suspect }) => isEnglish(suspect.text))
    .sort((a, b) => b.sum - a.sum);
  for (const item of open.slice(0, CONSULTATIONS[effort])) {
    await pace();
    const opinion = await detector.consult(item.suspect.text).catch((fault: Error) => fault);
    // What the small encoder found must outlast the large one's failure.
    if (opinion instanceof Error) return { reread, fault: opinion };
    Object.assign(item, { traits: opinion.traits, sum: item.sum + largeShare * (opinion.logit - item.small) });
  }
  return { reread };
}

function isList(text: string): boolean {
  const lines = text.trim().split('\n');
  return lines.length >= 4 && lines.every((line) => line.length <= 40);
}
