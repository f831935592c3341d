import type { Gap } from '../../schema/gaps';
import { MAX_CHARACTERS, MAX_NODES } from '../../schema/limits';
import type { Hiding } from '../../schema/source';
import { inCode, inComment } from '../markup/carriers';
import { toPassages } from '../markup/passages';
import { type Anchored, type Carried, isInk, type Run, type Walked } from '../markup/runs';
import { type Backdrop, BackdropIndex, backdropOf } from './backdrops';
import { codeReaderOf, inAttributesOf, inFilledField, inGeneratedContent } from './carriers';
import { childrenOf, isElement, nameOf, renderParentOf, tagOf } from './dom';
import { FIELD_VALUE, type OriginalAt, saidAt } from './originals';
import { enter, type Surroundings, surroundingsOf } from './surroundings';
import { hidingOf } from './visibility';

export type PageRun = Run<Node, Surroundings>;

export interface WalkOptions {
  /** Only what this range touches is read. */
  range?: Range;
  /** Closed roots need an extension API, which the caller holds. */
  shadowRootOf(element: Element): ShadowRoot | null;
  isOurs?(element: Element): boolean;
  isTypedInto?(element: Element): boolean;
  /** What a field or an editor that was typed into holds besides the typing. */
  untypedIn?(element: Element): string;
  onElement?(element: Element, shadowRoot: ShadowRoot | null): void;
  /** For a copy: the symbols that an element shows before and after its text, with no text node. */
  symbolsOf?(around: Surroundings): [before: string, after: string];
  /** Backdrops found by earlier walks, which this one adds to. */
  backdrops?: Map<Element, Backdrop>;
  /** The page is read as it was before the caller took text out of it. */
  originalAt?: OriginalAt;
}

export interface WalkedPage extends Walked<Node, Surroundings> {
  /** Says how much was read, when a ceiling stopped the walk. */
  gaps: Gap[];
}

interface Visit {
  node: Node;
  around: Surroundings | undefined;
  range: Range | undefined;
  /** A shadow host's own child, which is drawn only if a slot took it. */
  needsSlot?: boolean;
  /** A root that does not stand right after the root before it. */
  isApart?: boolean;
  /** The element has been read, and this follows it. */
  closing?: PageRun;
}

/** Text that has been taken out has no box left to measure. */
const lastHidings = new WeakMap<Node, Hiding | undefined>();

/** Reads subtrees in the order in which they are drawn. It yields after each step so that the caller can pause. */
export function* walk(roots: readonly Node[], options: WalkOptions): Generator<void, WalkedPage> {
  const walked: WalkedPage = { runs: [], carried: [], gaps: [] };
  const backdrops = options.backdrops ?? new Map<Element, Backdrop>();
  const slotted = new Set<Node>();
  const stack = roots
    .map(
      (node, index): Visit => ({
        node,
        around: outerSurroundings(node),
        range: options.range,
        isApart: index > 0 && !follows(node, roots[index - 1]),
      }),
    )
    .reverse();
  const { originalAt } = options;
  let isApart = false;
  const addRun = (run: PageRun): void => {
    walked.runs.push(isApart ? { ...run, isApart } : run);
    isApart = false;
  };
  let nodes = 0;
  let characters = 0;
  const fit = (text: string): string => {
    const room = Math.max(0, MAX_CHARACTERS - characters);
    characters += text.length;
    return text.slice(0, room);
  };
  const carry = (node: Node, items: Iterable<Carried>): void => {
    for (const item of items) walked.carried.push({ ...item, text: fit(item.text), node });
  };

  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    const { node, range } = visit;
    isApart ||= visit.isApart === true;
    if (visit.closing) {
      addRun(visit.closing);
      continue;
    }
    if (visit.needsSlot && slotted.has(node)) continue;
    if (range && isOutside(range, node)) continue;
    if (++nodes > MAX_NODES || characters > MAX_CHARACTERS) break;
    const outer =
      visit.needsSlot && visit.around
        ? { ...visit.around, style: undefined, hiding: 'display' as const }
        : visit.around;

    if (node instanceof Comment || node instanceof ProcessingInstruction) {
      const parent = renderParentOf(node);
      carry(node, inComment(saidAt({ node }, originalAt), parent ? nameOf(parent) : 'document'));
    } else if (node instanceof Text) {
      const text = fit(originalAt?.({ node }) ?? textWithin(node, range));
      if (outer) addRun({ node, text, around: outer, keepsLines: keepsLines(text, outer) });
    } else if (!isElement(node)) {
      for (const child of childrenOf(node).reverse()) stack.push({ node: child, around: outer, range });
    } else if (!options.isOurs?.(node)) {
      const isTypedInto = options.isTypedInto?.(node) ?? false;
      carry(node, inAttributesOf(node, isTypedInto, originalAt));
      const untyped = isTypedInto && options.untypedIn?.(node);
      if (untyped) carry(node, [{ text: untyped, channel: 'field', where: nameOf(node), attribute: FIELD_VALUE }]);
      const reader = codeReaderOf(node);
      // One script can hold megabytes.
      if (reader)
        for (const item of inCode(reader, saidAt({ node }, originalAt), nameOf(node))) yield carry(node, [item]);
      else if (!isTypedInto && !isBareShape(node)) carry(node, open(node, enter(node, outer), range));
    }
    yield;
  }

  function open(element: Element, around: Surroundings, range: Range | undefined): Iterable<Carried> {
    const tag = tagOf(element);
    if (
      tag === 'br' ||
      tag === 'td' ||
      tag === 'th' ||
      (element instanceof HTMLInputElement && element.type === 'checkbox')
    )
      addRun({ node: element, text: tag === 'br' ? '\n' : '', around, keepsLines: true });
    const [before, after] = options.symbolsOf?.(around) ?? [];
    if (before) addRun({ node: element, text: before, around });
    if (after) stack.push({ node: element, around, range, closing: { node: element, text: after, around } });
    const backdrop = backdropOf(around);
    if (backdrop) backdrops.set(element, backdrop);
    else backdrops.delete(element);
    const shadowRoot = options.shadowRootOf(element);
    options.onElement?.(element, shadowRoot);
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    const children = childrenOf(element instanceof HTMLTemplateElement ? element.content : element);
    const needsSlot = shadowRoot !== null || assigned.length > 0;
    for (const node of children.reverse()) stack.push({ node, around, range, needsSlot });
    for (const node of assigned.reverse()) {
      slotted.add(node);
      stack.push({ node, around, range });
    }
    if (shadowRoot) stack.push({ node: shadowRoot, around, range });
    return inFilledField(element).concat(inGeneratedContent(around, originalAt));
  }

  if (nodes > MAX_NODES || characters > MAX_CHARACTERS) {
    walked.gaps.push({
      code: 'too-large',
      nodes: Math.min(nodes, MAX_NODES),
      characters: Math.min(characters, MAX_CHARACTERS),
    });
  }
  yield* markHiding(walked.runs, backdrops, originalAt);
  return walked;
}

function* markHiding(
  runs: PageRun[],
  backdrops: Map<Element, Backdrop>,
  originalAt: OriginalAt | undefined,
): Generator<void> {
  const index = new BackdropIndex();
  for (const [element, backdrop] of backdrops) {
    if (element.isConnected) index.add(backdrop);
    else backdrops.delete(element);
    yield;
  }
  for (const run of runs) {
    const { node, around } = run;
    if (!(node instanceof Text && isInk(run.text))) run.hiding = around.hiding;
    else if (originalAt?.(run) !== undefined) run.hiding = lastHidings.get(node) ?? around.hiding;
    else run.hiding = hidingOf(node, around, index);
    if (run.hiding || lastHidings.has(node)) lastHidings.set(node, run.hiding);
    yield;
  }
}

export function passagesOf(walked: WalkedPage): Generator<void, Anchored<Node>[]> {
  return toPassages(walked, ({ element }) => nameOf(element));
}

/** It holds no text, and has no background to hide any. */
function isBareShape(element: Element): boolean {
  return element instanceof SVGGeometryElement && !element.hasChildNodes();
}

function keepsLines(text: string, { style }: Surroundings): boolean {
  return text.includes('\n') && (style?.whiteSpaceCollapse ?? 'collapse') !== 'collapse';
}

function follows(node: Node, earlier: Node | undefined): boolean {
  return isElement(node) && Reflect.get(Element.prototype, 'previousElementSibling', node) === earlier;
}

function outerSurroundings(node: Node): Surroundings | undefined {
  const parent = node instanceof ShadowRoot ? node.host : renderParentOf(node);
  return parent && surroundingsOf(parent);
}

/** A range says nothing of nodes in another tree: a shadow root is in it whenever its host is. */
function isOutside(range: Range, node: Node): boolean {
  return range.startContainer.getRootNode() === Node.prototype.getRootNode.call(node) && !range.intersectsNode(node);
}

function textWithin(node: Text, range: Range | undefined): string {
  const start = range?.startContainer === node ? range.startOffset : 0;
  return node.data.slice(start, range?.endContainer === node ? range.endOffset : undefined);
}
