import type { Fate } from '../../schema/fates';
import type { ShieldOrder } from '../../schema/protocol';
import type { Passage, Span } from '../../schema/source';
import { attributeWithout, codeWithout } from '../../sources/markup/blank';
import { spansInRun } from '../../sources/markup/runs';
import { codeReaderOf } from '../../sources/page/carriers';
import { childrenOf, isElement, renderParentOf, tagOf } from '../../sources/page/dom';
import { FIELD_VALUE, type OriginalAt, type Slot, saidAt } from '../../sources/page/originals';
import { applyEdits } from '../../text/edits';
import { smuggledRuns } from '../../text/invisible';
import { lookoutOf } from '../agent/link';
import type { PageAnchor } from '../reading/anchors';

/** Something to take out of a slot: stretches of its text, or whatever `without` drops from it. */
export interface Removal extends Slot {
  spans?: Span[];
  /** It is for a moment only, and leaves a trace by which the page's additions to the text can be told. */
  isVeil?: boolean;
  without?(value: string): string;
}

export interface Plan {
  fate: Fate;
  removals?: Removal[];
  /** The stretches of the anchor's text to mark for the person. */
  marks?: Span[];
  /** An element to hide, whose text must not be changed. */
  hides?: Element;
}

const EDITORS = 'textarea, [contenteditable]:not([contenteditable="false" i])';
/** Changing one of these would load something else, or send a form elsewhere. */
const LOADING_ATTRIBUTES = /^(?:src|action|formaction|data|poster)$/;

/** How to take a passage's cuts out of one anchor without breaking the page. Nothing where they do not touch it. */
export function planFor(
  anchor: PageAnchor,
  passage: Passage,
  cuts: readonly Span[],
  blank: ShieldOrder['blank'],
  originalAt: OriginalAt,
): Plan | undefined {
  const { node, attribute, pseudo, run } = anchor;
  const spans = run ? spansInRun(run, passage.text, cuts) : [];
  if (run && spans.length === 0) return undefined;
  if (blank === 'none') return anchor.isShown ? { fate: 'marked', marks: spans } : { fate: 'fixed' };
  if (passage.channel === 'url') return { fate: 'fixed' };
  if (pseudo) return { fate: 'blanked' };
  if (
    passage.channel === 'field' &&
    passage.hiding !== 'markup' &&
    blank === 'all' &&
    (run || attribute === FIELD_VALUE)
  )
    return {
      fate: 'blanked',
      removals: [run ? { node, spans } : { node, attribute, without: (value) => valueWithout(value, passage, cuts) }],
    };
  if (attribute === 'value' && blank === 'all' && isElement(node) && !isSubmittedAsLabelled(node))
    return {
      fate: 'blanked',
      removals: [{ node, attribute, without: (value) => attributeWithout('input', attribute, value, passage.text) }],
    };
  if (attribute && isElement(node)) return planAttribute(node, attribute, passage.text);
  if (isEditable(node))
    return blank === 'all' && run && lookoutOf()
      ? { fate: 'in-source', hides: renderParentOf(node) }
      : { fate: 'editable' };
  if (isElement(node)) return planCode(node, passage.text, originalAt);
  if (!run) return { fate: 'blanked', removals: [{ node, without: () => '' }] };
  const parent = renderParentOf(node);
  // An option with no value of its own is submitted as its text.
  if (blank !== 'all' && parent instanceof HTMLOptionElement && !parent.hasAttribute('value'))
    return { fate: 'editable' };
  if (!anchor.isShown || blank === 'all' || passage.channel === 'title')
    return { fate: 'blanked', removals: [{ node, spans }] };
  const smuggled = smuggledRuns(run.text);
  if (smuggled.length === 0) return { fate: 'marked', marks: spans };
  return { fate: 'marked', removals: [{ node, spans: smuggled }], marks: [{ start: 0, end: run.text.length }] };
}

export function isHiddenInput(node: Node): node is HTMLInputElement {
  return node instanceof HTMLInputElement && node.type === 'hidden';
}

export function isEditable(node: Node): boolean {
  const element = isElement(node) ? node : renderParentOf(node);
  return document.designMode === 'on' || Boolean(element && Element.prototype.closest.call(element, EDITORS));
}

function valueWithout(value: string, { text }: Passage, cuts: readonly Span[]): string {
  return value.replace(text, () =>
    applyEdits(
      text,
      cuts.map((span) => ({ ...span, text: '' })),
    ),
  );
}

/** The value of a choice or a button says which one it is. */
function isSubmittedAsLabelled(element: Element): boolean {
  return !(element instanceof HTMLInputElement) || /^(?:radio|checkbox)$/.test(element.type);
}

function planAttribute(node: Element, attribute: string, text: string): Plan {
  const parent = renderParentOf(node);
  const isValue = attribute === FIELD_VALUE || (attribute === 'value' && !isHiddenInput(node));
  if (isValue || (parent && isEditable(parent))) return { fate: 'editable' };
  const tag = tagOf(node);
  if (LOADING_ATTRIBUTES.test(attribute) || (attribute === 'href' && tag === 'link')) return { fate: 'fixed' };
  return {
    fate: 'blanked',
    removals: [{ node, attribute, without: (value) => attributeWithout(tag, attribute, value, text) }],
  };
}

/** A script has run already, so its text can change freely; data and style sheets must still parse. */
function planCode(element: Element, text: string, originalAt: OriginalAt): Plan {
  const reader = codeReaderOf(element);
  const parts = childrenOf(element);
  const without = (code: string): string => (reader ? codeWithout(reader, code, text) : '');
  // Words that run from one text node into the next are in none of them alone.
  const isInOnePart =
    parts.length === 1 || parts.map((node) => saidAt({ node }, originalAt)).some((code) => without(code) !== code);
  return { fate: 'blanked', removals: parts.map((node) => ({ node, without: isInOnePart ? without : () => '' })) };
}
