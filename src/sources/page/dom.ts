import { nameFrom } from '../markup/tags';

// A form's fields shadow its own properties (<input name="childNodes">), so these are read from the prototypes.

export function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  let child: Node | null = Reflect.get(Node.prototype, 'firstChild', node);
  for (; child; child = Reflect.get(Node.prototype, 'nextSibling', child)) children.push(child);
  return children;
}

export function tagOf(element: Element): string {
  return Reflect.get(Element.prototype, 'localName', element);
}

export function attributeOf(element: Element, name: string): string | null {
  return Element.prototype.getAttribute.call(element, name);
}

export function attributeNamesOf(element: Element): string[] {
  return Element.prototype.getAttributeNames.call(element);
}

export function boundsOf(element: Element): DOMRect {
  return Element.prototype.getBoundingClientRect.call(element);
}

export function contains(element: Element, other: Node): boolean {
  return Node.prototype.contains.call(element, other);
}

/** The document that a frame holds until something is put in it. */
export function isBlank({ URL, head, body }: Document): boolean {
  return URL === 'about:blank' && !head?.hasChildNodes() && !body?.hasChildNodes();
}

/** False in a frame that is not displayed, and in one from another site until its parent has placed it. */
export function isLaidOut({ documentElement }: Document): boolean {
  return window === top || (innerWidth > 2 && innerHeight > 2 && documentElement?.getClientRects().length > 0);
}

export function isElement(node: Node): node is Element {
  return Reflect.get(Node.prototype, 'nodeType', node) === Node.ELEMENT_NODE;
}

export function isField(node: unknown): node is HTMLInputElement | HTMLTextAreaElement {
  return node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;
}

/** The element that a node is drawn inside, through slots and shadow roots. */
export function renderParentOf(node: Node): Element | undefined {
  const slot = isElement(node) ? Reflect.get(Element.prototype, 'assignedSlot', node) : null;
  const parent: Node | null = slot ?? Reflect.get(Node.prototype, 'parentNode', node);
  if (parent instanceof ShadowRoot) return parent.host;
  return parent && isElement(parent) ? parent : undefined;
}

export function nameOf(element: Element): string {
  return nameFrom(tagOf(element), attributeOf(element, 'id'), attributeOf(element, 'class'));
}
