import { browser } from 'wxt/browser';
import type { Notice } from '../schema/messages';
import type { Report } from '../schema/report';
import type { Answer } from '../schema/views';
import { summaryOf } from '../text/labels';
import { showNotice } from './frames';
import { withTab } from './tab-store';

/** Where a request came from, and so where its answer belongs. */
export interface Origin {
  tabId: number;
  frameId: number;
  /** The popup shows the answer itself. */
  inPopup: boolean;
}

export function blockNotice(report: Report): Notice {
  return { verdict: 'BLOCK', title: 'This page holds a prompt injection', lines: summaryOf(report) };
}

/** Keeps the answer for the popup, and shows it in the page or, where no content script runs, in the popup. */
export async function deliver(
  { tabId, frameId, inPopup }: Origin,
  answer: Answer,
  bySelection: boolean,
): Promise<void> {
  await withTab(tabId, ({ page }) => {
    page.answer = answer;
  });
  if (inPopup) return;
  const { title, lines, report, held, isPending } = answer;
  const notice = {
    verdict: report?.verdict,
    title,
    lines: [...lines, ...(report ? summaryOf(report) : [])],
    bySelection,
    offersRelease: held,
    isPending,
  };
  // Opening fails when the popup is open already, or the window has lost the focus; the answer waits there.
  if (!(await showNotice(tabId, frameId, notice))) await browser.action.openPopup().catch(() => undefined);
}
