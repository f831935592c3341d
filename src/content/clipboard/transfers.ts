import type { ClipboardConfig } from '../../schema/protocol';
import { shared } from '../shared';
import { checkCopy } from './copy-check';
import { guardPaste, noteOwnWords } from './paste-guard';
import type { QuickScreener } from './quick-screener';

let config: ClipboardConfig | undefined;
let screener: QuickScreener | undefined;

/** False when the keyword tier has yet to be loaded. */
export function configureClipboard(next: ClipboardConfig | undefined): boolean {
  if (next && !shared.createQuickScreener) return false;
  config = next ?? undefined;
  screener = next ? shared.createQuickScreener?.(next) : undefined;
  return true;
}

export function onTransfer(event: Event): void {
  if (!screener || !config || !event.isTrusted) return;
  if (event.type === 'paste' || event.type === 'drop') {
    if (config.pastes) guardPaste(event as ClipboardEvent | DragEvent, screener);
    return;
  }
  if (config.pastes) noteOwnWords();
  if (config.copies && event.type === 'copy') checkCopy(event as ClipboardEvent, screener);
}
