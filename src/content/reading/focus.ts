import { tagOf } from '../../sources/page/dom';
import { noteTyping } from './typing';

const SHADOW_HOSTS = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** A closed one too. */
export function shadowRootOf(element: Element): ShadowRoot | null {
  return canHostShadow(element) ? anyShadowRootOf(element) : null;
}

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
  const inner = from && shadowRootOf(from)?.activeElement;
  return inner ? focusedElement(inner) : (from ?? undefined);
}
