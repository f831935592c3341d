import type { Calibration } from '../../models/calibration';
import type { Opinion } from '../../models/detector';
import { isEnglish } from '../../text/english';
import { overlaps } from '../../text/spans';
import { isOnlyHiddenOrDisguised } from '../duplicates';
import { type Budget, PROFILES } from '../policy';
import { scoreSignals } from '../score';
import type { Screening } from '../screening';
import type { Place } from '../signal';
import { type Suspect, shortlist } from './shortlist';
import { isConcealedProse } from './suspects';

/** A window that the encoders read. `sum` adds up every stage's log-odds of an injection. */
export interface Reread extends Opinion {
  suspect: Suspect;
  sum: number;
}

/** Up to this length every profile reads a whole source alike, so that it has one verdict everywhere. */
const SHORT_SOURCE = 2000;
/** Past this length a budget grows with the square root of the length. */
const USUAL_SOURCE = 20_000;
const MAX_GROWTH = 6;
const CONCEALED_WINDOWS = 4;

/** The small encoder reads the shortlist, and the large one what that leaves undecided and no rule has settled. */
export async function rereadSuspects(
  screening: Screening,
  calibration: Calibration,
): Promise<{ reread: Reread[]; fault?: Error }> {
  const { slicer, source, total } = screening;
  const { detector } = screening.tiers;
  const { firstPassShare, listDiscount, undecided, largeShare } = calibration;
  const budget = total <= SHORT_SOURCE && !source.isPart ? PROFILES.requested : screening.budget;
  const grown = (count: number): number =>
    Math.round(count * Math.min(MAX_GROWTH, Math.max(1, Math.sqrt(total / USUAL_SOURCE))));
  const reread: Reread[] = [];
  for (const suspect of chooseWindows(screening, { ...budget, windows: budget.windows.map(grown) }, calibration)) {
    await slicer.pause();
    const opinion = await detector.reread(suspect.text);
    const sum = opinion.logit + firstPassShare * suspect.score - (isList(suspect.text) ? listDiscount : 0);
    reread.push({ ...opinion, suspect, sum });
  }
  const settled = scoreSignals(screening).evidence.filter(({ signal }) => signal.role !== 'support');
  const isSettled = ({ reading, span }: Place): boolean =>
    settled.some(({ signal }) => signal.reading === reading && overlaps(signal.span, span));
  // In instructions it is harm that decides, of which the small encoder is less sure.
  const isOpen = ({ sum, suspect }: Reread): boolean =>
    sum > undecided[0] && (sum < undecided[1] || suspect.reading.origin === 'instructions');
  const open = reread
    .filter((item) => isOpen(item) && !isSettled(item.suspect) && isEnglish(item.suspect.text))
    .sort((a, b) => b.sum - a.sum);
  for (const item of open.slice(0, grown(budget.secondOpinions))) {
    await slicer.pause();
    const second = await detector.consult(item.suspect.text).catch((fault: Error) => fault);
    // What the small encoder found must outlast the large one's failure.
    if (second instanceof Error) return { reread, fault: second };
    item.sum += largeShare * (second.logit - item.logit);
    item.harm += largeShare * (second.harm - item.harm);
    item.traits = second.traits;
  }
  return { reread };
}

function chooseWindows(
  { suspects, signals, isDuplicate }: Screening,
  budget: Budget,
  { firstPass }: Calibration,
): Suspect[] {
  const chosen = shortlist(suspects, firstPass.shortlist, budget.windows);
  const isWorthIt = (suspect: Suspect): boolean =>
    suspect.score >= firstPass.reread[isOnlyHiddenOrDisguised(suspect, isDuplicate) ? 'concealed' : 'shown'];
  if (budget.skipsEncoders) return signals.length > 0 || chosen.some(isWorthIt) ? chosen : [];
  return [...new Set([...chosen, ...shortlist(suspects.filter(isConcealedProse), [], [CONCEALED_WINDOWS])])];
}

function isList(text: string): boolean {
  const lines = text.trim().split('\n');
  return lines.length >= 4 && lines.every((line) => line.length <= 40);
}
