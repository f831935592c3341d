import { browser } from 'wxt/browser';
import type { Answer } from '../../schema/views';
import { summaryOf } from '../../text/labels';
import { type Job, runJob } from '../jobs';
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
  bySelection = false,
): Promise<void> {
  const { report, held, lines, closesGate = held, ...rest } = answer;
  const { tab } = await dispatch(tabId, [{ type: 'answered', visit, answer, closesGate }]);
  if (inPopup || visitOf(tab) !== visit) return;
  const all = [...lines, ...(report ? summaryOf(report) : [])];
  const notice = { ...rest, verdict: report?.verdict, lines: all, bySelection, offersRelease: held };
  const documentId = tab.frames.find((frame) => frame.frameId === frameId)?.documentId;
  // Opening fails when the popup is open already, or the window has lost the focus; the answer waits there.
  if (!(await showNotice(tabId, documentId ? { documentId } : { frameId }, notice)))
    await browser.action.openPopup().catch(() => undefined);
}

/** Says that work has begun, and then gives its answer or its failure. */
export function answerAt(
  requester: Requester,
  { pending, failed, bySelection }: { pending: string; failed: string; bySelection?: boolean },
  work: (job: Job) => Promise<Answer>,
): Promise<void> {
  return runJob(requester.tabId, 'excerpt', async (job) => {
    await deliver(requester, { title: pending, lines: [], isPending: true }, bySelection);
    await deliver(requester, await failureAsAnswer(failed, () => work(job)), bySelection);
  });
}

export function failureAsAnswer(title: string, work: () => Promise<Answer>): Promise<Answer> {
  return work().catch((error: Error) => ({ title, lines: [error.message] }));
}
