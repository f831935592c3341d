import { tagOf } from '../../sources/page/dom';
import type { WalkOptions } from '../../sources/page/walk';
import { isOurs } from '../notices/overlay';

const SHADOW_HOSTS = /-|^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const typedInto = new WeakSet<Element>();
let lastField: WeakRef<HTMLInputElement | HTMLTextAreaElement> | undefined;

/** What a content script may read of a page, and what it must not. */
export const access: WalkOptions = {
  shadowRootOf: (element) => (canHostShadow(element) ? anyShadowRootOf(element) : null),
  isOurs,
  isTypedInto: (element) => typedInto.has(element),
};

function anyShadowRootOf(element: HTMLElement & { openOrClosedShadowRoot?: ShadowRoot }): ShadowRoot | null {
  return import.meta.env.FIREFOX
    ? (element.openOrClosedShadowRoot ?? null)
    : chrome.dom.openOrClosedShadowRoot(element);
}

export function canHostShadow(element: Element): element is HTMLElement {
  return element instanceof HTMLElement && SHADOW_HOSTS.test(tagOf(element));
}

/** From the first edit on, a field or an editor holds the person's words and is not read. */
export function watchTyping(): void {
  for (const type of ['beforeinput', 'input', 'paste', 'drop'])
    addEventListener(type, noteTyping, { capture: true, passive: true });
}

/** Pages mirror a field's text into hidden elements, to measure it. */
export function isEchoOfTyping(text: string): boolean {
  const typed = lastField?.deref()?.value;
  return (
    typed !== undefined &&
    text.length <= typed.length + 2 &&
    typed.replace(/\s/g, '').startsWith(text.replace(/\s/g, ''))
  );
}

/** The element with the focus, inside shadow roots too. */
export function focusedElement(): Element | undefined {
  let element = document.activeElement ?? undefined;
  for (let inner = element; inner; inner = access.shadowRootOf(inner)?.activeElement ?? undefined) element = inner;
  return element;
}

/** A field keeps its selection to itself. */
export function selectedInField(): string {
  const field = focusedElement();
  const isField =
    field instanceof HTMLTextAreaElement || (field instanceof HTMLInputElement && field.type !== 'password');
  return isField ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : '';
}

export function isTyping(): boolean {
  const focused = focusedElement();
  return focused instanceof HTMLElement && typedInto.has(focused.isContentEditable ? editingHostOf(focused) : focused);
}

function noteTyping(event: Event): void {
  if (!event.isTrusted) return;
  let target = event.composedPath()[0];
  // An event from inside a closed shadow root names only the host.
  while (target instanceof Element && access.shadowRootOf(target)?.activeElement) {
    target = access.shadowRootOf(target)?.activeElement ?? undefined;
  }
  if (target instanceof HTMLElement && target.isContentEditable) typedInto.add(editingHostOf(target));
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
  typedInto.add(target);
  lastField = new WeakRef(target);
  // Code editors take keys in an invisible text area, and draw the text in a sibling of its wrapper.
  const editor = target.parentElement?.parentElement;
  if (!(target instanceof HTMLTextAreaElement) || !editor || editor.contains(document.body)) return;
  if (isKeyCatcher(target)) typedInto.add(editor);
}

/** The wrapper of a floated field has no height either, but it hides nothing. */
function isKeyCatcher({ offsetWidth, parentElement: wrapper }: HTMLTextAreaElement): boolean {
  return offsetWidth <= 3 || (wrapper?.offsetHeight === 0 && getComputedStyle(wrapper).overflowY === 'hidden');
}

function editingHostOf(element: HTMLElement): HTMLElement {
  let host = element;
  while (host.parentElement?.isContentEditable) host = host.parentElement;
  return host;
}
