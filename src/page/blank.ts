import type { Fate } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { stripSmuggled } from '../text/invisible';
import { blankInCode, blankInValue } from './blank-source';
import { inAttribute, inSource } from './carriers';
import { attributeOf, childrenOf, isElement, renderParentOf, tagOf } from './dom';

/** One place in the DOM that holds a passage or a part of it. */
export interface Spot {
  node: Node;
  attribute?: string;
  pseudo?: string;
  /** A person may be seeing it. */
  isShown?: boolean;
}

/** A new value for a node's text, or for one of its attributes. Nodes stay attached: frameworks hold on to them. */
export interface Edit {
  node: Node;
  attribute?: string;
  value: string;
}

export interface Plan {
  fate: Fate;
  edits?: Edit[];
}

const EDITORS = 'textarea, [contenteditable]:not([contenteditable="false" i])';
/** Changing one of these would load something else, or send a form elsewhere. */
const LOADING_ATTRIBUTES = /^(?:src|action|formaction|data|poster)$/;

/** How to take a passage out of one spot without breaking the page. */
export function planFor(spot: Spot, passage: Passage, blanksShown: boolean): Plan {
  const { node, attribute } = spot;
  if (passage.channel === 'url') return { fate: 'fixed' };
  if (spot.pseudo) return { fate: 'blanked' };
  if (attribute && isElement(node)) return planAttribute(node, attribute, passage.text);
  if (isEditable(node)) return { fate: 'editable' };
  if (isElement(node)) return planSource(node, passage.text);
  const parent = renderParentOf(node);
  // An option with no value of its own is submitted as its text.
  if (parent instanceof HTMLOptionElement && !parent.hasAttribute('value')) return { fate: 'editable' };
  if (!spot.isShown || blanksShown || passage.channel === 'title')
    return { fate: 'blanked', edits: [{ node, value: '' }] };
  const { text, removed } = stripSmuggled(node.nodeValue ?? '');
  return { fate: 'marked', edits: removed > 0 ? [{ node, value: text }] : [] };
}

export function valueAt({ node, attribute }: Omit<Edit, 'value'>): string | null {
  return attribute && isElement(node) ? attributeOf(node, attribute) : node.nodeValue;
}

export function applyEdit({ node, attribute, value }: Edit): void {
  if (attribute) Element.prototype.setAttribute.call(node, attribute, value);
  else node.nodeValue = value;
}

export function isHiddenInput(node: Node): node is HTMLInputElement {
  return node instanceof HTMLInputElement && node.type === 'hidden';
}

export function isEditable(node: Node): boolean {
  const element = isElement(node) ? node : renderParentOf(node);
  return document.designMode === 'on' || Boolean(element && Element.prototype.closest.call(element, EDITORS));
}

function planAttribute(node: Element, attribute: string, text: string): Plan {
  const value = attributeOf(node, attribute) ?? '';
  const parent = renderParentOf(node);
  if ((attribute === 'value' && !isHiddenInput(node)) || (parent && isEditable(parent))) return { fate: 'editable' };
  const isAddress = /(?:^|:)href$|^cite$/.test(attribute);
  if (LOADING_ATTRIBUTES.test(attribute) || (isAddress && tagOf(node) === 'link')) return { fate: 'fixed' };
  const isSaid = [...inAttribute(tagOf(node), attribute, value).texts].some((found) => found.trim() === text);
  if (!isSaid) return { fate: 'blanked' };
  const blanked = isAddress && !/\s/.test(value) ? value.replace(/[?#].*/, '') : blankInValue(value, text);
  return { fate: 'blanked', edits: [{ node, attribute, value: blanked }] };
}

/** A script has run already, so its text can change freely; data and style sheets must still parse. */
function planSource(element: Element, text: string): Plan {
  const [first, ...others] = childrenOf(element);
  if (!first) return { fate: 'blanked' };
  const source = element.textContent ?? '';
  const says = (code: string): boolean =>
    [...(inSource(element, code) ?? [])].some((found) => found.text.trim() === text);
  if (!says(source)) return { fate: 'blanked' };
  const value = [blankInCode(source, text), source.replaceAll(text, '')].find((code) => !says(code)) ?? '';
  return { fate: 'blanked', edits: [{ node: first, value }, ...others.map((node) => ({ node, value: '' }))] };
}
