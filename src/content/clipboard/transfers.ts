import type { ClipboardOrder } from '../../schema/protocol';
import { checkCopy } from './copy-check';
import { guardPaste, noteOwnWords } from './paste-guard';
import type { createQuickScreener, QuickScreener } from './quick-screener';

const QUICK_SCREENER = Symbol.for('page-canary quick screener');

let order: ClipboardOrder | undefined;
let screener: QuickScreener | undefined;

/** Call before the page's own scripts run: the first capturing listener on the window is the first to hear. */
export function listenToClipboard(): void {
  for (const type of ['paste', 'drop', 'copy', 'cut', 'dragstart'])
    addEventListener(type, onTransfer, { capture: true });
}

/** False when the keyword tier has yet to be loaded. */
export function obeyClipboardOrder(next: ClipboardOrder | undefined): boolean {
  const create = (globalThis as { [QUICK_SCREENER]?: typeof createQuickScreener })[QUICK_SCREENER];
  if (next && !create) return false;
  order = next ?? undefined;
  screener = next ? create?.(next) : undefined;
  return true;
}

function onTransfer(event: Event): void {
  if (!screener || !order || !event.isTrusted) return;
  if (event.type === 'paste' || event.type === 'drop') {
    if (order.pastes) guardPaste(event as ClipboardEvent | DragEvent, screener);
    return;
  }
  if (order.pastes) noteOwnWords();
  if (order.copies && event.type === 'copy') checkCopy(event as ClipboardEvent, screener);
}
