import type { ShieldOrder } from '../schema/messages';
import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import { isAlarm, mergeReports } from '../screen/report';
import { screenAtOnce } from '../screen/screen-at-once';
import { configuration, screenPassages } from './engine';
import { tell } from './frames';
import { siteRulesFor } from './treatment';

/** A report lists a bounded number of findings, and no hidden copy of visible words. */
const MAX_ROUNDS = 5;

export const NO_SHIELD: ShieldOrder = { passages: [], blank: 'none', verdict: 'PASS', isPartial: false };

export function shieldOrderFor({ verdict, findings }: Report, settings: Settings): ShieldOrder {
  if (!(settings.agent_browser ? isAlarm(verdict) : verdict === 'BLOCK')) return NO_SHIELD;
  const blank = !settings.gate_tools ? 'none' : settings.agent_browser ? 'all' : 'unseen';
  return { passages: [...new Set(findings.map(({ passage }) => passage))], blank, verdict, isPartial: true };
}

/** The places lie far apart on the page, so each is judged alone. */
export async function firstOrder(address: string | undefined, places: readonly Passage[][]): Promise<ShieldOrder> {
  const { settings, tiers } = await configuration();
  if (!siteRulesFor(address, settings).isProtected) return NO_SHIELD;
  const reports = places.map((passages) => screenAtOnce(passages, tiers.rules, settings));
  const withheld = reports.filter((report) => shieldOrderFor(report, settings) !== NO_SHIELD);
  return shieldOrderFor(mergeReports(withheld, settings), settings);
}

export function sendShield(tabId: number, documentId: string, order: ShieldOrder): Promise<unknown> {
  return tell(tabId, { documentId }, { type: 'shield', order });
}

/** Screens what an order would leave, and adds whatever alarms then. */
export async function completeOrder(order: ShieldOrder, passages: readonly Passage[]): Promise<ShieldOrder> {
  const ids = new Set(order.passages);
  for (let round = 0; round < MAX_ROUNDS && ids.size > 0; round++) {
    const rest = passages.filter(({ id }) => !ids.has(id));
    const { findings } = await screenPassages(rest, { requested: false, withModels: false });
    if (findings.length === 0) break;
    for (const { passage } of findings) ids.add(passage);
  }
  return { ...order, passages: [...ids], isPartial: false };
}
