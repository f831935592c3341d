import { attributeOf, childrenOf, isElement } from './dom';

/** A place in the DOM that holds a string: a node's own text, or an element's attribute, generated content or value. */
export interface Slot {
  node: Node;
  attribute?: string;
  pseudo?: string;
}

/** Stands for an attribute's name where a field's present value is meant. */
export const FIELD_VALUE = '.value';

/** What the page had in a slot before the caller changed it. Nothing where it holds the page's own value. */
export type OriginalAt = (slot: Slot) => string | undefined;

export function valueAt({ node, attribute }: Slot): string {
  if (attribute === FIELD_VALUE) return (node as HTMLTextAreaElement).value;
  return (attribute && isElement(node) ? attributeOf(node, attribute) : node.nodeValue) ?? '';
}

/** What the page says in a slot. An element with no attribute named says the text of its children. */
export function saidAt(slot: Slot, originalAt: OriginalAt | undefined): string {
  if (isElement(slot.node) && !slot.attribute)
    return childrenOf(slot.node)
      .map((node) => saidAt({ node }, originalAt))
      .join('');
  return originalAt?.(slot) ?? valueAt(slot);
}
