import type { GuardOrder } from '../schema/messages';
import { guardCopy } from './copy-guard';
import type { createKeywordEngine, KeywordEngine } from './keyword-engine';
import { guardPaste, noteOwnWords } from './paste-guard';

export interface Guard {
  engine: KeywordEngine;
  /** False for warn-and-continue. */
  holds: boolean;
}

const ENGINE = Symbol.for('page-canary engine');

let order: GuardOrder | undefined;
let guard: Guard | undefined;

/** Call before the page's own scripts run: the first capturing listener on the window is the first to hear. */
export function listenToClipboard(): void {
  for (const type of ['paste', 'drop', 'copy', 'cut', 'dragstart'])
    addEventListener(type, onTransfer, { capture: true });
}

/** False when the keyword tier has yet to be loaded. */
export function obeyGuardOrder(next: GuardOrder | undefined): boolean {
  const create = (globalThis as { [ENGINE]?: typeof createKeywordEngine })[ENGINE];
  if (next && !create) return false;
  order = next ?? undefined;
  guard = next && create ? { engine: create(next), holds: next.holds } : undefined;
  return true;
}

function onTransfer(event: Event): void {
  if (!guard || !order || !event.isTrusted) return;
  if (event.type === 'paste' || event.type === 'drop') {
    if (order.pastes) guardPaste(event as ClipboardEvent | DragEvent, guard);
    return;
  }
  if (order.pastes) noteOwnWords();
  if (order.copies && event.type === 'copy') guardCopy(event as ClipboardEvent, guard);
}
