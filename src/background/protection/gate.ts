import type { Finding } from '../../schema/report';
import type { TabStatus } from '../../schema/views';
import { wordKey } from '../../text/normalise';
import { addressOf, type Circumstances, type TabState } from '../tabs/state';

const MAX_REMEMBERED_FINDINGS = 400;

/** When the gate lifts by itself, if the tab is gated. */
export function gatedUntil({ gate }: TabState, { now, settings }: Circumstances): number | undefined {
  return settings.gate_tools && gate && gate.until > now ? gate.until : undefined;
}

/** For the reducer's draft, as is `steerGate`. */
export function closeGate(tab: TabState, { now, settings }: Circumstances): void {
  if (settings.gate_tools) tab.gate = { until: now + settings.block_seconds * 1000, address: pageAddress(tab) };
}

/** Closes the gate once for each finding of a BLOCK, and lifts it when the operator had that page screened again and it is clean. */
export function updateGate(
  tab: TabState,
  { report, canaryPending }: TabStatus & { kind: 'screened' },
  circumstances: Circumstances,
): void {
  const { page } = tab;
  const isBlocked = report.verdict === 'BLOCK' && circumstances.settings.gate_tools;
  const marks = isBlocked ? report.findings.map(marksOf) : [];
  if (marks.some((pair) => pair.every((mark) => !page.gatedFor.includes(mark)))) closeGate(tab, circumstances);
  const unknown = [...new Set(marks.flat())].filter((mark) => !page.gatedFor.includes(mark));
  if (unknown.length > 0) page.gatedFor = [...page.gatedFor, ...unknown].slice(-MAX_REMEMBERED_FINDINGS);
  if (!page.mayLiftGate || canaryPending) return;
  // The request is good for one verdict: a page must not lift a later gate by cleaning itself.
  page.mayLiftGate = false;
  if (report.verdict === 'PASS' && tab.gate?.address === pageAddress(tab)) tab.gate = undefined;
}

/** A finding is not new if its passage was known, or its words were: a counter beside it makes a new passage. */
function marksOf({ frame, passage, text, after }: Finding): string[] {
  return [
    `${frame} ${passage}`,
    wordKey(text + after)
      .replace(/\d+/g, '')
      .slice(0, 80),
  ];
}

function pageAddress(tab: TabState): string {
  return (addressOf(tab) ?? '').replace(/#[^/]*$/, '');
}
