import type { SentenceScore } from '../../models/detector';
import { type CopyTest, isOnlyUnderCover } from '../copies';
import type { Suspect } from './shortlist';

/** The sum of the two linear models' log-odds from which a window is worth an encoder's time. */
const WORTH_FROM = { shown: 0.95, covered: -2.05 };

/** Most pages have no such window, and so never load an encoder. */
export function isWorthRereading(
  shortlisted: readonly Suspect[],
  scoreOf: SentenceScore | undefined,
  isCopy: CopyTest,
): boolean {
  if (!scoreOf) return true;
  return shortlisted.some(
    (suspect) =>
      suspect.score + scoreOf(suspect.text) >= WORTH_FROM[isOnlyUnderCover(suspect, isCopy) ? 'covered' : 'shown'],
  );
}
