import { isAlarm } from '../../schema/alarm';
import { isConcealed } from '../../schema/hiding';
import type { ShieldCommand } from '../../schema/protocol';
import type { Report, Verdict } from '../../schema/report';
import type { Settings } from '../../schema/settings';
import type { Cut, Passage } from '../../schema/source';
import { WITHHOLDS_FROM, type WithholdFrom } from '../../screen/policy';

export const NO_SHIELD: ShieldCommand = { cuts: [], blank: 'none', verdict: 'PASS', isPartial: false };

export function withholdsFrom({ agent_browser }: Settings): WithholdFrom {
  return WITHHOLDS_FROM[agent_browser ? 'agentBrowser' : 'person'].outside;
}

/** Whether the report's findings are withheld. */
export function withholds({ verdict }: Report, settings: Settings): boolean {
  return withholdsFrom(settings) === 'block' ? verdict === 'BLOCK' : isAlarm(verdict);
}

/** A command that adds to those before it. */
export function shieldCommand(cuts: Cut[], verdict: Verdict, settings: Settings): ShieldCommand {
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
