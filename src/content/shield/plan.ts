import type { CutStatus } from '../../schema/cut-status';
import { isConcealed, isPageState } from '../../schema/hiding';
import { MARKER } from '../../schema/marker';
import type { ShieldCommand } from '../../schema/protocol';
import type { Passage, Span } from '../../schema/source';
import { attributeWithout, codeWithout, withReplaced } from '../../sources/markup/blank';
import { spansInRun } from '../../sources/markup/runs';
import { codeReaderOf } from '../../sources/page/carriers';
import { childrenOf, isElement, renderParentOf, tagOf } from '../../sources/page/dom';
import { FIELD_VALUE, type OriginalAt, type Slot, saidAt } from '../../sources/page/originals';
import { applyEdits, type Edit } from '../../text/edits';
import { smuggledRuns } from '../../text/invisible';
import { overlapping } from '../../text/spans';
import type { PageAnchor } from '../reading/anchors';

/** Something to take out of a slot: stretches of its text, or whatever `without` drops from it. */
export interface Removal extends Slot {
  edits?: Edit[];
  /** It is for a moment only, and leaves a trace by which the page's additions to the text can be told. */
  isMask?: boolean;
  without?(value: string): string;
}

export interface Plan {
  status: CutStatus;
  removals?: Removal[];
  /** The stretches of the anchor's text to mark for the person. */
  marks?: Span[];
  /** The field or editor that holds the words, which therefore stay. */
  field?: Element;
}

type Rewrite = (value: string) => string;

const EDITOR = ['', 'true', 'plaintext-only'].map((value) => `[contenteditable="${value}" i]`);
/** An option with no value sends its text. */
const SAVED_CONTENT = ['textarea', 'option:not([value])', ...EDITOR].join();
/** Changing one of these would load something else, or send a form elsewhere. */
const LOADING_ATTRIBUTES = /^(?:src|action|formaction|data|poster)$/;

/** How to take a passage's cuts out of one anchor without breaking the page. Nothing where they do not touch it. */
export function planFor(
  anchor: PageAnchor,
  passage: Passage,
  cuts: readonly Span[],
  blank: ShieldCommand['blank'],
  originalAt: OriginalAt,
): Plan | undefined {
  const { node, attribute, pseudo, run } = anchor;
  const spans = run ? spansInRun(run, passage.text, cuts) : [];
  if (run && spans.length === 0) return undefined;
  if (blank === 'none') return anchor.isShown ? { status: 'marked', marks: spans } : { status: 'fixed' };
  if (passage.channel === 'url') return { status: 'fixed' };
  if (pseudo) return { status: 'blanked' };
  const field = fieldOf(anchor);
  if (field) return { status: 'editable', field };
  // The page may save its own data, so a string there keeps its other sentences, and a marker by which a field is restored.
  const left = applyEdits(
    passage.text,
    cuts.map((span) => ({ ...span, text: MARKER })),
  );
  const isState = isPageState(passage) && (node as HTMLScriptElement).type !== 'application/ld+json';
  const inData = (value: string): string => (isState ? withReplaced(value, passage.text, left) : value);
  if (attribute && isElement(node)) return planAttribute(node, attribute, passage.text, inData);
  if (isElement(node)) return planCode(node, passage.text, originalAt, inData);
  if (!run) return { status: 'blanked', removals: [{ node, without: () => '' }] };
  if (!anchor.isShown || blank === 'all' || passage.channel === 'title') {
    // A cut that began in an earlier node has its marker there.
    const isMarked = ({ start }: Span): boolean =>
      blank === 'all' && !isConcealed(passage.hiding) && start >= run.start;
    const edits = overlapping(cuts, run).flatMap((cut) =>
      spansInRun(run, passage.text, [cut]).map((span) => ({ ...span, text: isMarked(cut) ? MARKER : '' })),
    );
    return { status: 'blanked', removals: [{ node, edits }] };
  }
  const edits = smuggledRuns(run.text).map((span) => ({ ...span, text: '' }));
  if (edits.length === 0) return { status: 'marked', marks: spans };
  return { status: 'marked', removals: [{ node, edits }], marks: [{ start: 0, end: run.text.length }] };
}

/** The field, list or editor whose saved content a slot is a part of. A page can save that in ways that we never see. */
export function fieldOf({ node, attribute }: Slot): Element | undefined {
  if (isElement(node) && (attribute === FIELD_VALUE || attribute === 'value')) return node;
  // A field's other attributes, such as its label, are not saved.
  const holder = isElement(node) && !attribute ? node : renderParentOf(node);
  if (document.designMode === 'on') return document.documentElement;
  return (holder && Element.prototype.closest.call(holder, SAVED_CONTENT)) ?? undefined;
}

function planAttribute(node: Element, attribute: string, text: string, inData: Rewrite): Plan {
  const tag = tagOf(node);
  if (LOADING_ATTRIBUTES.test(attribute) || (attribute === 'href' && tag === 'link')) return { status: 'fixed' };
  return {
    status: 'blanked',
    removals: [{ node, attribute, without: (value) => attributeWithout(tag, attribute, inData(value), text) }],
  };
}

/** A script has run already, so its text can change freely; data and style sheets must still parse. */
function planCode(element: Element, text: string, originalAt: OriginalAt, inData: Rewrite): Plan {
  const reader = codeReaderOf(element);
  const parts = childrenOf(element);
  const without = (code: string): string => (reader ? codeWithout(reader, inData(code), text) : '');
  // Words that run from one text node into the next are in none of them alone.
  const isInOnePart =
    parts.length === 1 || parts.map((node) => saidAt({ node }, originalAt)).some((code) => without(code) !== code);
  return { status: 'blanked', removals: parts.map((node) => ({ node, without: isInOnePart ? without : () => '' })) };
}
