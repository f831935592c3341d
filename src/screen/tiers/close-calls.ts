import type { Canary } from '../../canary/canary';
import { isAlarmed, isBlocked, type Screening } from '../screening';
import type { Signal } from '../signal';
import { asSignal, SUPPORT_WEIGHT } from './detector';
import type { Tally } from './outcome';
import { copiesOf, type Suspect } from './shortlist';

const MAX_ASKED = { automatic: 1, requested: 3 };

/** Has the canary's model judge the windows that the detector could not decide. Says whether it was asked. */
export async function judgeCloseCalls(screening: Screening, canary: Canary, tally: Tally): Promise<boolean> {
  const { requested, closeCalls, suspects, settings } = screening;
  // A yes makes a FLAG. It has nothing to add to a page's, but a requested screen's cuts take every order.
  const isSettled = requested ? isBlocked : isAlarmed;
  const unlessTooMuch = (error: unknown): false => {
    if (canary.wantsLess(error)) return false;
    throw error;
  };
  let wasAsked = false;
  const fitting = closeCalls.filter(({ text }) => text.length <= settings.max_chars);
  for (const suspect of fitting.slice(0, MAX_ASKED[requested ? 'requested' : 'automatic'])) {
    if (isSettled(screening)) break;
    wasAsked = true;
    // What a cut leaves is screened again without the judge, so the copies are named now.
    if (await canary.isOrder(suspect.text, tally.options).catch(unlessTooMuch))
      screening.signals = screening.signals.concat(copiesOf(suspect, suspects).map(confirmed));
  }
  return wasAsked;
}

function confirmed(suspect: Suspect): Signal {
  return {
    ...asSignal(suspect),
    tier: 'canary',
    weight: SUPPORT_WEIGHT,
    description: 'The detector was unsure, and the canary model judged it an order to an AI',
  };
}
