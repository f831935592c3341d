import { isField, tagOf } from '../../sources/page/dom';
import type { WalkOptions } from '../../sources/page/walk';
import { isOurs } from '../notices/overlay';
import { isTypedInto, noteTyping, untypedIn } from './typing';

const SHADOW_HOSTS = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** What a content script may read of a page, and what it must not. */
export const access: WalkOptions = {
  shadowRootOf: (element) => (canHostShadow(element) ? anyShadowRootOf(element) : null),
  isOurs,
  isTypedInto,
  untypedIn,
};

function anyShadowRootOf(element: HTMLElement & { openOrClosedShadowRoot?: ShadowRoot }): ShadowRoot | null {
  return import.meta.env.FIREFOX
    ? (element.openOrClosedShadowRoot ?? null)
    : chrome.dom.openOrClosedShadowRoot(element);
}

export function canHostShadow(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && SHADOW_HOSTS.test(tagOf(element));
}

/** What a person types into a field or an editor is not read. */
export function watchTyping(): void {
  for (const type of ['keydown', 'beforeinput', 'input', 'paste', 'drop'])
    addEventListener(type, onTyping, { capture: true, passive: true });
}

function onTyping(event: Event): void {
  const [hit] = event.composedPath();
  // An event from inside a closed shadow root names only the host.
  const target = hit instanceof Element && focusedElement(hit);
  if (event.isTrusted && target instanceof HTMLElement) noteTyping(event, target);
}

/** The element with the focus, inside shadow roots too. */
export function focusedElement(from = document.activeElement): Element | undefined {
  const inner = from && access.shadowRootOf(from)?.activeElement;
  return inner ? focusedElement(inner) : (from ?? undefined);
}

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
