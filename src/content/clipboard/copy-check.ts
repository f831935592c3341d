import type { Report } from '../../schema/report';
import { textSource } from '../../sources/text';
import { retractHeldCopy, showNotice } from '../notices/notice';
import { selectedInField } from '../reading/access';
import { focusedElement } from '../reading/focus';
import { isEditing } from '../reading/typing';
import { sendToWorker } from '../worker-link';
import { watchForLaterCopies } from './later-copies';
import type { QuickScreener } from './quick-screener';

/** Screens an ordinary copy. A clean one is left to the browser, so that it keeps its formatting. */
export function checkCopy(event: ClipboardEvent, screener: QuickScreener): void {
  if (isEditing(focusedElement())) return;
  const copy = watchForLaterCopies(true);
  retractHeldCopy();
  const selected = selectedInField() || String(getSelection() ?? '');
  if (intercept(event, selected, screener, copy)) return;

  // The page may put other text on the clipboard than was selected. A listener added now is the last to hear.
  let copied: string | undefined;
  const afterPage = (): void => {
    copied = event.defaultPrevented ? (event.clipboardData?.getData('text/plain') ?? '') : selected;
    if (copied !== selected && intercept(event, copied, screener, copy)) copied = '';
  };
  addEventListener('copy', afterPage, { once: true });
  setTimeout(() => {
    removeEventListener('copy', afterPage);
    if (copied === undefined && event.defaultPrevented)
      return warnUnscreened('The page chose what was copied, and did not let Page Canary see it.');
    report(copied ?? selected, false, copy);
  });
}

/** True when the rules alarmed, and the copy was held or given a warning. */
function intercept(event: ClipboardEvent, text: string, screener: QuickScreener, copy: number): boolean {
  const found: Report = screener.screen(textSource(text).passages);
  if (found.findings.length === 0) return false;
  event.preventDefault();
  event.stopImmediatePropagation();
  event.clipboardData?.clearData();
  if (found.verdict !== 'BLOCK' || !screener.blocks)
    event.clipboardData?.setData('text/plain', screener.withWarning(text, found));
  report(text, true, copy);
  return true;
}

function report(text: string, wasCancelled: boolean, copy: number): void {
  if (text.trim() === '') return;
  sendToWorker({ type: 'copied', text, wasCancelled, copy }).catch(() =>
    warnUnscreened('Page Canary did not answer. Reload the page and copy again.'),
  );
}

function warnUnscreened(reason: string): void {
  showNotice({ verdict: 'DEGRADED', title: 'This copy was not screened', lines: [reason] });
}
