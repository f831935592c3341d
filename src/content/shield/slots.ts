import type { Slot } from '../../sources/page/originals';

/** A map whose keys are slots. */
export class Slots<T> {
  private readonly byNode = new Map<Node, Map<string | undefined, T>>();

  get({ node, attribute, pseudo }: Slot): T | undefined {
    return this.byNode.get(node)?.get(attribute ?? pseudo);
  }

  set({ node, attribute, pseudo }: Slot, value: T): void {
    this.byNode.set(node, (this.byNode.get(node) ?? new Map()).set(attribute ?? pseudo, value));
  }

  delete({ node, attribute, pseudo }: Slot): void {
    const slots = this.byNode.get(node);
    if (slots?.delete(attribute ?? pseudo) && slots.size === 0) this.byNode.delete(node);
  }

  *[Symbol.iterator](): Generator<T> {
    for (const slots of this.byNode.values()) yield* slots.values();
  }
}
