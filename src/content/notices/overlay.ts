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

/** A layer above the page that takes no room in its layout. Escape closes it. */
export function openOverlay(): Overlay {
  const host = markAsOurs(create('div'));
  const root = host.attachShadow({ mode: 'closed' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  adopt(root, sheet);
  host.popover = 'manual';
  document.documentElement.append(host);
  host.showPopover();

  const closing = new AbortController();
  const close = (): void => {
    closing.abort();
    host.remove();
  };
  addEventListener('keydown', ({ key, isTrusted }) => isTrusted && key === 'Escape' && close(), {
    capture: true,
    signal: closing.signal,
  });
  return { root, close, signal: closing.signal };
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
  element.addEventListener('click', ({ isTrusted }) => isTrusted && onPress());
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
