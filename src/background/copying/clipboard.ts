import { browser } from 'wxt/browser';

/** An extension may have only one offscreen document. */
const inTurn = (work: () => Promise<void>): Promise<void> => navigator.locks.request('offscreen', work).then();
/** A write is still on its way when the document says that it is done, and closing at once can lose it. */
const LINGER_MS = 5000;
let closing: ReturnType<typeof setTimeout> | undefined;

/** A worker has no clipboard, and a copy made from the page would pass through the page's own copy handlers. */
export function writeClipboard(text: string): Promise<void> {
  // Firefox's background is a page.
  if (import.meta.env.FIREFOX) return navigator.clipboard.writeText(text);
  return inTurn(async () => {
    if (!(await chrome.offscreen.hasDocument())) {
      await chrome.offscreen.createDocument({
        url: 'offscreen.html',
        reasons: ['CLIPBOARD'],
        justification: 'Writes the screened copy.',
      });
    }
    const written = await browser.runtime.sendMessage({ type: 'writeClipboard', text }).finally(closeLater);
    if (written !== true) throw new Error('The browser refused to write to the clipboard. Try again.');
  });
}

function closeLater(): void {
  clearTimeout(closing);
  closing = setTimeout(() => void inTurn(() => chrome.offscreen.closeDocument().catch(() => undefined)), LINGER_MS);
}
