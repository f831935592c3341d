import { isField } from '../../sources/page/dom';
import type { WalkOptions } from '../../sources/page/walk';
import { isOurs } from '../notices/overlay';
import { focusedElement, shadowRootOf } from './focus';
import { isTypedInto, untypedIn } from './typing';

/** What a content script may read of a page, and what it must not. */
export const access: WalkOptions = {
  shadowRootOf,
  isOurs,
  isTypedInto,
  untypedIn,
};

/** A field keeps its selection to itself. */
export function selectedInField(): string {
  const field = focusedElement();
  return isField(field) && field.type !== 'password'
    ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
    : '';
}

/** A selection inside a shadow root shows, from outside, as a collapsed one at the root's host. */
export function selectedRange(): Range | undefined {
  let selection = getSelection();
  while (selection?.type === 'Range' && selection.rangeCount > 0) {
    const range = selection.getRangeAt(0);
    if (!range.collapsed) return range;
    const host = range.startContainer.childNodes[range.startOffset];
    const root = host instanceof Element ? access.shadowRootOf(host) : null;
    selection = (root as { getSelection?(): Selection | null } | null)?.getSelection?.() ?? null;
  }
  return undefined;
}
