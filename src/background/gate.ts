import type { Settings } from '../schema/settings';
import type { TabStatus } from '../schema/views';
import type { TabState } from './tab-store';

/** When the gate lifts by itself, if the tab is gated. */
export function gatedUntil({ gate }: TabState, settings: Settings): number | undefined {
  return settings.gate_tools && gate && gate.until > Date.now() ? gate.until : undefined;
}

/** The gate belongs to the tab, so that leaving the page does not lift it. */
export function closeGate(tab: TabState, address: string | undefined, settings: Settings): void {
  if (settings.gate_tools) tab.gate = { until: Date.now() + settings.block_seconds * 1000, source: sourceOf(address) };
}

/** Closes the gate once for a page's BLOCK, and lifts it when the operator had that page screened again and it is clean. */
export function steerGate(tab: TabState, status: TabStatus, address: string | undefined, settings: Settings): void {
  if (status.kind !== 'screened') return;
  const { page } = tab;
  if (status.report.verdict === 'BLOCK' && !page.closedGate && settings.gate_tools) {
    page.closedGate = true;
    closeGate(tab, address, settings);
  }
  if (!page.mayLiftGate || status.canaryPending) return;
  // The request is good for one verdict: a page must not lift a later gate by cleaning itself.
  page.mayLiftGate = false;
  if (status.report.verdict === 'PASS' && tab.gate?.source === sourceOf(address)) tab.gate = undefined;
}

function sourceOf(address = ''): string {
  return address.replace(/#(?!!?\/).*/, '');
}
