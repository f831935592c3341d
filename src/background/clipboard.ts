import PQueue from 'p-queue';
import { browser } from 'wxt/browser';

/** An extension may have only one offscreen document. */
const queue = new PQueue({ concurrency: 1 });

/** A worker has no clipboard, and a copy made from the page would pass through the page's own copy handlers. */
export function writeClipboard(text: string): Promise<void> {
  // Firefox's background is a page.
  if (import.meta.env.FIREFOX) return navigator.clipboard.writeText(text);
  return queue.add(async () => {
    if (!(await chrome.offscreen.hasDocument())) {
      await chrome.offscreen.createDocument({
        url: 'offscreen.html',
        reasons: ['CLIPBOARD'],
        justification: 'Writes the screened copy.',
      });
    }
    const written = await browser.runtime
      .sendMessage({ type: 'writeClipboard', text })
      .finally(() => chrome.offscreen.closeDocument());
    if (written !== true) throw new Error('The browser refused to write to the clipboard. Try again.');
  });
}
