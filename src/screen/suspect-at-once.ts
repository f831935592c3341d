import type { FirstPass } from '../models/first-pass';
import type { Rule } from '../rules/rule';
import type { ScoringSettings } from '../schema/settings';
import type { Cut, Source } from '../schema/source';
import { copyTest } from './copies';
import { doubtsIn, isForMachines } from './doubts';
import { isOutOfPlace } from './origin';
import { runAtOnce } from './pausable';
import { isBareTrigger } from './quotation';
import { toReadings } from './readings';
import { weighSignals } from './score';
import { type Place, stretchesAt } from './signal';
import { suspectsIn } from './tiers/detector';
import { runKeywords } from './tiers/keywords';
import { shortlist } from './tiers/shortlist';

/** The rest of an order stands within this many characters of the words that were suspected. */
const MARGIN = 250;

export interface Suspicion {
  rules: readonly Rule[];
  settings: ScoringSettings;
  firstPass: FirstPass;
  /** The first pass's log-odds from which text in plain sight is suspect. */
  from: number;
}

/** What a full screen might go on to cut, as far as can be told with no wait: by the rules and the first pass. */
export function suspectAtOnce({ passages, origin }: Source, { rules, settings, firstPass, from }: Suspicion): Cut[] {
  const { readings } = runAtOnce(toReadings(passages), Infinity);
  const isCopy = copyTest(readings);
  const { signals } = runAtOnce(runKeywords(readings, rules, settings), Infinity);
  const mentions = signals.filter(isBareTrigger);
  const suspects = readings
    .filter(({ passage }) => !isForMachines(passage))
    .flatMap((reading) => suspectsIn(reading, mentions, firstPass))
    .filter((suspect) => isOutOfPlace(suspect, origin))
    .sort((a, b) => b.score - a.score);
  const places: Place[] = [
    ...weighSignals(
      signals.filter((signal) => signal.role !== 'support' && isOutOfPlace(signal, origin)),
      isCopy,
      settings,
    ).map(({ signal }) => signal),
    ...shortlist(suspects, firstPass.calibration.floor, 'wary').filter(({ score }) => score > from),
    ...doubtsIn({ suspects, reread: [], withhold: Infinity }, isCopy),
  ];
  return places.flatMap(stretchesAt).map(({ passage, span }) => ({
    passage: passage.id,
    span: { start: Math.max(0, span.start - MARGIN), end: Math.min(passage.text.length, span.end + MARGIN) },
  }));
}
