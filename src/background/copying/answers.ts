import { browser } from 'wxt/browser';
import type { Answer } from '../../schema/views';
import { summaryOf } from '../../text/labels';
import { dispatch, refresh } from '../tabs/dispatch';
import { showNotice } from '../tabs/frames';
import { addressOf, type LiveFrame, visitOf } from '../tabs/state';

/** Where a request came from, and so where its answer belongs. */
export interface Requester {
  tabId: number;
  frameId: number;
  /** The popup shows the answer itself. */
  inPopup: boolean;
  /** The page as it was when the request was made. */
  visit: string;
  address: string | undefined;
  frames: readonly LiveFrame[];
  /** What that page was last answered. */
  answer: Answer | undefined;
}

export async function requesterIn(tabId: number, frameId: number | 'popup'): Promise<Requester> {
  const { tab } = await refresh(tabId);
  const page = { visit: visitOf(tab), address: addressOf(tab), frames: tab.frames, answer: tab.page.answer };
  return { tabId, frameId: frameId === 'popup' ? 0 : frameId, inPopup: frameId === 'popup', ...page };
}

/**
 * Keeps the answer for the popup, and shows it in the page or, where no content script runs, in the popup.
 * An answer for a page that the tab has left is shown nowhere.
 */
export async function deliver(
  { tabId, frameId, inPopup, visit }: Requester,
  answer: Answer,
  { bySelection = false, closesGate = answer.held } = {},
): Promise<void> {
  const { tab } = await dispatch(tabId, [{ type: 'answered', visit, answer, closesGate }]);
  if (inPopup || visitOf(tab) !== visit) return;
  const { title, lines, report, held, removed, isPending } = answer;
  const notice = {
    verdict: report?.verdict,
    title,
    lines: [...lines, ...(report ? summaryOf(report) : [])],
    removed,
    bySelection,
    offersRelease: held,
    isPending,
  };
  const documentId = tab.frames.find((frame) => frame.frameId === frameId)?.documentId;
  // Opening fails when the popup is open already, or the window has lost the focus; the answer waits there.
  if (!(await showNotice(tabId, documentId ? { documentId } : { frameId }, notice)))
    await browser.action.openPopup().catch(() => undefined);
}
