import { browser } from 'wxt/browser';
import type { TabStatus } from '../../schema/views';
import { ADVICE, gapsIn, REFUSAL_LABELS, STILL_OWED } from '../../text/labels';
import { type Face, iconFor } from './icon';

/** A tab falls back to this when it navigates, so a loading page needs no work of ours. */
export function showDefaultBadge(): Promise<unknown> {
  const title = titleOf({ kind: 'screening' });
  return Promise.all([chrome.action.setIcon({ imageData: iconFor('screening') }), browser.action.setTitle({ title })]);
}

export async function showBadge(tabId: number, status: TabStatus): Promise<void> {
  const title = titleOf(status);
  // A loading page asks many times, and drawing the icon takes time from it. Navigating clears the title too.
  if ((await browser.action.getTitle({ tabId }).catch(() => title)) === title) return;
  const imageData = iconFor(faceOf(status));
  // The tab may have closed meanwhile.
  await Promise.allSettled([chrome.action.setIcon({ tabId, imageData }), browser.action.setTitle({ tabId, title })]);
}

function faceOf(status: TabStatus): Face {
  if (status.kind !== 'screened') return status.kind;
  return status.canaryPending && status.report.verdict === 'PASS' ? 'pending' : status.report.verdict;
}

/** Other programs read the first word. */
function titleOf(status: TabStatus): string {
  if (status.kind === 'screening') return 'Screening this page…';
  if (status.kind === 'unscreened') return `Not screened: ${REFUSAL_LABELS[status.refusal]}`;
  const { report, canaryPending } = status;
  const gaps = report.verdict === 'DEGRADED' ? gapsIn(report) : [];
  if (faceOf(status) === 'pending') return `PASS so far, canary pending: ${STILL_OWED}`;
  const advice =
    report.verdict === 'FLAG' ? 'Some of this may steer an agent. Click for the details.' : ADVICE[report.verdict];
  return [`${report.verdict}${canaryPending ? ' so far, canary pending' : ''}: ${advice}`, ...gaps].join('\n');
}
