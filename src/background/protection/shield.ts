import { isAlarm } from '../../schema/alarm';
import { isConcealed } from '../../schema/hiding';
import type { ShieldOrder } from '../../schema/protocol';
import type { Report, Verdict } from '../../schema/report';
import type { Settings } from '../../schema/settings';
import type { Cut, Passage } from '../../schema/source';

export const NO_SHIELD: ShieldOrder = { cuts: [], blank: 'none', verdict: 'PASS', isPartial: false };

export function withholds({ verdict }: Report, settings: Settings): boolean {
  return settings.agent_browser ? isAlarm(verdict) : verdict === 'BLOCK';
}

/** An order that adds to those before it. */
export function shieldOrder(cuts: Cut[], verdict: Verdict, settings: Settings): ShieldOrder {
  const blank = !settings.gate_tools ? 'none' : settings.agent_browser ? 'all' : 'unseen';
  return { cuts, blank, verdict, isPartial: true };
}

/** The hidden passages of the rules' findings. They go whole, so they need not wait for the detector. */
export function earlyCuts({ findings }: Report, passages: readonly Passage[]): Cut[] {
  const ids = new Set(findings.map(({ passage }) => passage));
  return passages
    .filter(({ id, hiding }) => ids.has(id) && isConcealed(hiding))
    .map(({ id, text }) => ({ passage: id, span: { start: 0, end: text.length } }));
}
