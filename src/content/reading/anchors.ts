import type { Anchor } from '../../sources/markup/runs';
import { type OriginalAt, saidAt } from '../../sources/page/originals';

export type PageAnchor = Anchor<Node>;

interface Kept extends Omit<PageAnchor, 'node'> {
  node: WeakRef<Node>;
  /** What the page had there. A framework gives its nodes new text, and then the anchor no longer holds. */
  said: string | undefined;
}

/** A counter's text node is in a new passage at every tick. */
const MAX_PER_NODE = 64;

/** Where each passage stands in the DOM, in every copy. It keeps no node alive. */
export class Anchors {
  private readonly byPassage = new Map<number, Kept[]>();
  private byNode = new WeakMap<Node, Map<string, Kept>>();
  private readonly latest = new WeakMap<Node, number>();

  constructor(private readonly originalAt: OriginalAt) {}

  add(id: number, anchors: readonly PageAnchor[]): void {
    let list = this.byPassage.get(id) ?? [];
    for (const anchor of anchors) {
      const kept = { ...anchor, node: new WeakRef(anchor.node), said: anchor.run?.text ?? this.said(anchor) };
      if (anchor.run) this.latest.set(anchor.node, id);
      if (!this.index(id, kept, anchor.node)) continue;
      // A feed repeats its labels without end, so the list is swept each time that it doubles.
      if (list.length >= 64 && (list.length & (list.length - 1)) === 0) list = list.filter(({ node }) => node.deref());
      list.push(kept);
    }
    this.byPassage.set(id, list);
  }

  /** Those that still say the same, in the document or in one of its templates. */
  of(id: number): PageAnchor[] {
    return (this.byPassage.get(id) ?? []).flatMap(({ said, ...kept }) => {
      const node = kept.node.deref();
      const isThere = node && (node.isConnected || node.ownerDocument !== document);
      return isThere && this.said({ ...kept, node }) === said ? [{ ...kept, node }] : [];
    });
  }

  /** The passage that a text node was last read in. */
  passageAt(node: Node): number | undefined {
    return this.latest.get(node);
  }

  /** Lets go of passages that are not kept, and of text nodes that have since become a part of another. */
  prune(isKept: (id: number) => boolean): void {
    this.byNode = new WeakMap();
    for (const [id, list] of this.byPassage) {
      const isCurrent = (kept: Kept): boolean => {
        const node = kept.node.deref();
        return node !== undefined && (!kept.run || this.latest.get(node) === id) && this.index(id, kept, node);
      };
      if (isKept(id)) this.byPassage.set(id, list.filter(isCurrent));
      else this.byPassage.delete(id);
    }
  }

  /** False when that anchor was known, and has been brought up to date. */
  private index(id: number, kept: Kept, node: Node): boolean {
    const mark = `${id} ${kept.attribute ?? kept.pseudo ?? ''}`;
    const marks = this.byNode.get(node) ?? new Map<string, Kept>();
    const known = marks.get(mark);
    if (known) Object.assign(known, kept);
    else this.byNode.set(node, (kept.run && marks.size >= MAX_PER_NODE ? new Map() : marks).set(mark, kept));
    return !known;
  }

  private said(anchor: PageAnchor): string | undefined {
    if (anchor.node === document) return location.href;
    return anchor.pseudo ? undefined : saidAt(anchor, this.originalAt);
  }
}
