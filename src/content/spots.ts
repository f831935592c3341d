import type { Spot } from '../page/blank';

type WeakSpot = Omit<Spot, 'node'> & { node: WeakRef<Node> };

/** Where each passage stands in the DOM, in every copy. It keeps no node alive. */
export class Spots {
  private readonly byPassage = new Map<number, WeakSpot[]>();
  /** An element may carry several passages, and a text node belongs to one or two. */
  private readonly noted = new WeakMap<Node, string[]>();

  add(id: number, spots: readonly Spot[]): void {
    let list = this.byPassage.get(id) ?? [];
    for (const spot of spots) {
      const mark = `${id} ${spot.attribute ?? spot.pseudo ?? ''}`;
      const marks = this.noted.get(spot.node) ?? [];
      if (marks.includes(mark)) continue;
      this.noted.set(spot.node, [...marks.slice(-7), mark]);
      // A feed repeats its labels without end, so the list is swept each time that it doubles.
      if (list.length >= 64 && (list.length & (list.length - 1)) === 0) list = list.filter(({ node }) => node.deref());
      list.push({ ...spot, node: new WeakRef(spot.node) });
    }
    this.byPassage.set(id, list);
  }

  /** Those still in the document, or in one of its templates. */
  of(id: number): Spot[] {
    return (this.byPassage.get(id) ?? []).flatMap((spot) => {
      const node = spot.node.deref();
      return node && (node.isConnected || node.ownerDocument !== document) ? [{ ...spot, node }] : [];
    });
  }
}
