import type { FirstPass } from '../models/first-pass';
import type { Rule } from '../rules/rule';
import { isForMachines } from '../schema/hiding';
import type { ScoringSettings } from '../schema/settings';
import type { Cut, Source } from '../schema/source';
import { runAtOnce } from '../text/time-slicer';
import { countsForOrigin } from './origin';
import { PROFILES } from './policy';
import { screenAtOnce } from './screening';
import { type Place, stretchesAt } from './signal';
import { type Suspect, shortlist } from './tiers/shortlist';
import { findSuspects, isPlanted } from './tiers/suspects';

/** The rest of an injection stands within this many characters of the words that were suspected. */
const MARGIN = 250;

/** What a full screen might go on to cut, as far as the rules and the detector's first pass can tell with no wait. */
export function prescreen(
  source: Source,
  { rules, settings, firstPass }: { rules: readonly Rule[]; settings: ScoringSettings; firstPass: FirstPass },
  use: 'mask' | 'sideChannel',
): Cut[] {
  const { evidence, screening } = screenAtOnce(source, rules, settings);
  const bars = firstPass.calibration.firstPass;
  const isSuspect = (suspect: Suspect): boolean =>
    (suspect.score > bars[use] || (isPlanted(suspect) && !screening.isDuplicate(suspect))) &&
    !isForMachines(suspect.reading.passage) &&
    countsForOrigin(suspect, ['steers'], screening.findTag);
  const suspects = runAtOnce(findSuspects(screening, firstPass)).suspects.filter(isSuspect);
  const places: Place[] = [...evidence.map(({ signal }) => signal), ...shortlist(suspects, [], PROFILES.agent.windows)];
  return places.flatMap(stretchesAt).map(({ passage, span }) => ({
    passage: passage.id,
    span: { start: Math.max(0, span.start - MARGIN), end: Math.min(passage.text.length, span.end + MARGIN) },
  }));
}
