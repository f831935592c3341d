import type { Canary } from '../../canary/canary';
import { isAlarmed, type Screening } from '../screening';
import { textAt } from '../signal';
import type { Tally } from './outcome';

const MAX_ASKED = { automatic: 1, requested: 3 };

/** Has the canary's model judge the windows that the detector could not decide. Gives those that it was asked about. */
export async function judgeCloseCalls(screening: Screening, canary: Canary, tally: Tally): Promise<string[]> {
  const asked: string[] = [];
  for (const signal of screening.closeCalls.slice(0, MAX_ASKED[screening.requested ? 'requested' : 'automatic'])) {
    // A yes makes a FLAG and no more, so it has nothing to add to one.
    if (isAlarmed(screening)) break;
    asked.push(textAt(signal));
    if (await canary.isOrder(textAt(signal), tally.options))
      screening.signals.push({
        ...signal,
        tier: 'canary',
        description: 'The detector was unsure, and the canary model judged it an order to an AI',
      });
  }
  return asked;
}
