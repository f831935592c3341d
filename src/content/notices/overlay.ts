import { renderParentOf } from '../../sources/page/dom';
import css from './overlay.css?inline';

const ours = new WeakSet<Element>();

/** By identity: a page could copy any tag name or attribute to keep its own text from being read. */
export function isOurs(element: Element): boolean {
  return ours.has(element);
}

export function markAsOurs<T extends Element>(element: T): T {
  ours.add(element);
  return element;
}

/** A constructed sheet passes any content security policy. */
export function adopt(root: Document | ShadowRoot, sheet: CSSStyleSheet): void {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

export interface Overlay {
  root: ShadowRoot;
  /** Aborted when the overlay closes. */
  signal: AbortSignal;
  close(): void;
}

/** A page takes these for a click or a move of the focus outside its modal, and closes that or takes the focus back. */
const KEPT_FROM_PAGE = [
  'pointerdown',
  'pointerup',
  'mousedown',
  'mouseup',
  'touchstart',
  'touchend',
  'click',
  'focus',
  'focusin',
  'blur',
  'focusout',
  'keydown',
  'keyup',
];
const open = new Set<() => void>();
const actions = new WeakMap<Element, () => void>();

/** A layer above the page that takes no room in its layout. Escape closes it. `near` is where the person is working. */
export function openOverlay(near?: Element): Overlay {
  const host = markAsOurs(create('div'));
  const root = host.attachShadow({ mode: 'closed' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  adopt(root, sheet);
  host.popover = 'manual';
  const show = (parent: Element): void => {
    parent.append(host);
    host.showPopover();
  };
  // All that is outside a modal dialog is inert.
  const modal = modalAround(near) ?? [...document.querySelectorAll('dialog:modal')].at(-1);
  show(modal ?? document.documentElement);

  const closing = new AbortController();
  const options = { capture: true, signal: closing.signal };
  const close = (): void => {
    open.delete(close);
    closing.abort();
    host.remove();
  };
  open.add(close);
  const onEvent = (event: Event): void => {
    const { key, detail, clientX, clientY, relatedTarget } = event as KeyboardEvent & MouseEvent;
    const isEscape = event.type === 'keydown' && key === 'Escape';
    const isInside = event.composedPath().includes(host) || (relatedTarget === host && event instanceof FocusEvent);
    if (!event.isTrusted || key === 'Tab' || !(isInside || isEscape)) return;
    event.stopImmediatePropagation();
    if (isEscape) {
      event.preventDefault();
      for (const closeOne of open) closeOne();
    }
    // The click stops here, and so never reaches the button.
    const pressed =
      event.type === 'click' && (detail === 0 ? root.activeElement : root.elementFromPoint(clientX, clientY));
    if (pressed) actions.get(pressed)?.();
  };
  for (const type of KEPT_FROM_PAGE) addEventListener(type, onEvent, options);
  modal?.addEventListener('close', () => show(document.documentElement), options);
  return { root, close, signal: closing.signal };
}

function modalAround(element: Element | undefined): Element | undefined {
  if (!element || (!isOurs(element) && Element.prototype.matches.call(element, 'dialog:modal, :popover-open')))
    return element;
  return modalAround(renderParentOf(element));
}

/** Strings become text nodes, never markup. The namespace is named because the document may be XML. */
export function create(tag: string, className = '', ...children: (Node | string)[]): HTMLElement {
  const element = document.createElementNS('http://www.w3.org/1999/xhtml', tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** A page's script cannot press it. */
export function button(label: string, className: string, onPress: () => void): HTMLElement {
  const element = create('button', className, label);
  actions.set(element, onPress);
  return element;
}

export function closeButton(overlay: Overlay): HTMLElement {
  const element = button('×', 'close', overlay.close);
  element.ariaLabel = 'Dismiss';
  return element;
}

/** Puts a card under a rectangle, or over it where there is no room, and always inside the viewport. */
export function placeBeside(card: HTMLElement, target: DOMRect): void {
  const gap = 8;
  const { width, height } = card.getBoundingClientRect();
  const top = target.bottom + gap + height > innerHeight ? target.top - gap - height : target.bottom + gap;
  const within = (value: number, max: number): string => `${Math.max(gap, Math.min(value, max - gap))}px`;
  Object.assign(card.style, {
    right: 'auto',
    left: within(target.left, innerWidth - width),
    top: within(top, innerHeight - height),
  });
}
