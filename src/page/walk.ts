import { MAX_CHARACTERS, MAX_NODES } from '../schema/limits';
import type { Hiding } from '../schema/passage';
import { type Backdrop, BackdropIndex, backdropOf } from './backdrops';
import { type Carried, inAttributes, inFilledField, inGeneratedContent, inSource } from './carriers';
import { childrenOf, isElement, nameOf, renderParentOf, tagOf } from './dom';
import { proseInMarkup } from './source-text';
import { enter, type Surroundings, surroundingsOf } from './surroundings';
import { hidingOf } from './visibility';

/** A text node, a line break or the start of a table cell, with what surrounds it. */
export interface Run {
  node: Node;
  text: string;
  around: Surroundings;
  hiding?: Hiding;
}

export interface WalkOptions {
  /** Only what this range touches is read. */
  range?: Range;
  /** Closed roots need an extension API, which the caller holds. */
  shadowRootOf(element: Element): ShadowRoot | null;
  isOurs?(element: Element): boolean;
  isTypedInto?(element: Element): boolean;
  onElement?(element: Element, shadowRoot: ShadowRoot | null): void;
  /** Backdrops found by earlier walks, which this one adds to. */
  backdrops?: Map<Element, Backdrop>;
}

export interface Walked {
  runs: Run[];
  carried: (Carried & { node: Node })[];
  /** Says how much was read, when a ceiling stopped the walk. */
  unread?: string;
}

interface Step {
  node: Node;
  around: Surroundings | undefined;
  range: Range | undefined;
  /** A shadow host's own child, which is drawn only if a slot took it. */
  needsSlot?: boolean;
}

/** Reads subtrees in the order in which they are drawn. It yields after each step so that the caller can pause. */
export function* walk(roots: readonly Node[], options: WalkOptions): Generator<void, Walked> {
  const walked: Walked = { runs: [], carried: [] };
  const backdrops = options.backdrops ?? new Map<Element, Backdrop>();
  const slotted = new Set<Node>();
  const stack = roots.map((node): Step => ({ node, around: outerSurroundings(node), range: options.range })).reverse();
  let nodes = 0;
  let characters = 0;
  const fit = (text: string): string => {
    const room = Math.max(0, MAX_CHARACTERS - characters);
    characters += text.length;
    return text.slice(0, room);
  };
  function* carry(node: Node, items: Iterable<Carried>): Generator<void> {
    for (const item of items) yield void walked.carried.push({ ...item, text: fit(item.text), node });
  }

  for (let step = stack.pop(); step; step = stack.pop()) {
    const { node, range } = step;
    if (step.needsSlot && slotted.has(node)) continue;
    if (range && isOutside(range, node)) continue;
    if (++nodes > MAX_NODES || characters > MAX_CHARACTERS) break;
    const outer =
      step.needsSlot && step.around ? { ...step.around, style: undefined, hiding: 'display' as const } : step.around;

    if (node instanceof Comment || node instanceof ProcessingInstruction) {
      yield* carry(node, inComment(node));
    } else if (node instanceof Text) {
      if (outer) walked.runs.push({ node, text: fit(textWithin(node, range)), around: outer });
    } else if (!isElement(node)) {
      for (const child of childrenOf(node).reverse()) stack.push({ node: child, around: outer, range });
    } else if (!options.isOurs?.(node)) {
      const isTypedInto = options.isTypedInto?.(node) ?? false;
      yield* carry(node, inAttributes(node, isTypedInto));
      const source = inSource(node);
      if (source) yield* carry(node, source);
      else if (!isTypedInto) yield* carry(node, open(node, enter(node, outer), range));
    }
    yield;
  }

  function open(element: Element, around: Surroundings, range: Range | undefined): Iterable<Carried> {
    const tag = tagOf(element);
    if (tag === 'br' || tag === 'td' || tag === 'th')
      walked.runs.push({ node: element, text: tag === 'br' ? '\n' : '', around });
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
    return [...inFilledField(element), ...inGeneratedContent(around)];
  }

  if (nodes > MAX_NODES || characters > MAX_CHARACTERS) {
    const count = (value: number, ceiling: number): string => Math.min(value, ceiling).toLocaleString('en');
    walked.unread = `The page is over the size limit: only its first ${count(nodes, MAX_NODES)} nodes and ${count(characters, MAX_CHARACTERS)} characters were read.`;
  }
  yield* judge(walked.runs, backdrops);
  return walked;
}

function* judge(runs: Run[], backdrops: Map<Element, Backdrop>): Generator<void> {
  const index = new BackdropIndex();
  for (const [element, backdrop] of backdrops) {
    if (element.isConnected) index.add(backdrop);
    else backdrops.delete(element);
    yield;
  }
  for (const run of runs) {
    run.hiding =
      run.node instanceof Text && isInk(run.text) ? hidingOf(run.node, run.around, index) : run.around.hiding;
    yield;
  }
}

/** Whether text has anything to draw. Invisible characters have no box, so measuring them would tell nothing. */
export function isInk(text: string): boolean {
  return /[^\s\p{Default_Ignorable_Code_Point}]/u.test(text);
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

function* inComment(comment: CharacterData): Generator<Carried> {
  const parent = renderParentOf(comment);
  for (const text of proseInMarkup(comment.data)) {
    yield { text, channel: 'comment', where: parent ? nameOf(parent) : 'document', hiding: 'markup' };
  }
}
