import { tagOf } from '../page/dom';
import type { WalkOptions } from '../page/walk';
import { isOurs } from './overlay';

const SHADOW_HOSTS = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const typedInto = new WeakSet<Element>();

/** What a content script may read of a page, and what it must not. */
export const access: WalkOptions = {
  shadowRootOf: (element) => (canHostShadow(element) ? chrome.dom.openOrClosedShadowRoot(element) : null),
  isOurs,
  isTypedInto: (element) => typedInto.has(element),
};

export function canHostShadow(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && SHADOW_HOSTS.test(tagOf(element));
}

/** From the first keystroke, paste or drop on, a field or an editor holds the person's words and is not read. */
export function watchTyping(): void {
  const note = (event: Event): void => {
    if (!event.isTrusted) return;
    let target = event.composedPath()[0];
    // An event from inside a closed shadow root names only the host.
    while (target instanceof Element && access.shadowRootOf(target)?.activeElement)
      target = access.shadowRootOf(target)?.activeElement ?? undefined;
    if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) typedInto.add(target);
    else if (target instanceof HTMLElement && target.isContentEditable) typedInto.add(editingHostOf(target));
  };
  for (const type of ['keydown', 'beforeinput', 'input', 'paste', 'drop']) {
    addEventListener(type, note, { capture: true, passive: true });
  }
}

function editingHostOf(element: HTMLElement): HTMLElement {
  let host = element;
  while (host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}
