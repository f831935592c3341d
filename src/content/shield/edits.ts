import { MARKER } from '../../schema/marker';
import { attributeNamesOf, childrenOf, isElement } from '../../sources/page/dom';
import { type Slot, valueAt } from '../../sources/page/originals';
import { applyEdits } from '../../text/edits';
import { clusters, hull } from '../../text/spans';
import { fieldOf, type Removal } from './plan';
import { Slots } from './slots';

/** A new value for a slot. Nodes stay attached: frameworks hold on to them. */
interface Edit extends Slot {
  original: string;
  value: string;
}

/** A shorter text may stand elsewhere by chance. */
const MIN_RECOGNISED = 24;
/** A page that restores its text from an observer of its own would otherwise never get to draw again. */
const MAX_ROUNDS_IN_A_TASK = 10;
/** A word joiner, which draws nothing. */
const TRACE = '\u2060';
const RETRY_MS = 250;
const OBSERVED: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true };

/** The shield's changes to a document: made again when the page puts its text back, and undone when no longer wanted. */
export class Edits {
  private readonly made = new Slots<Edit>();
  private blankedFrom = new Map<string, string>();
  private readonly observer = new MutationObserver((records) => this.defend(records));
  private readonly refused = new WeakSet<Node>();
  /** Nodes that may still be growing. An invisible character marks each cut in them, to tell later additions apart. */
  private readonly streamed = new WeakSet<Node>();
  private rounds = 0;

  constructor(
    private readonly onContested: () => void,
    /** Gives a text with the withheld words in place of each marker. */
    private readonly withWords: (text: string) => string,
  ) {}

  originalAt(slot: Slot): string | undefined {
    const edit = this.made.get(slot);
    return edit && edit.value === valueAt(slot) ? edit.original : undefined;
  }

  /** Makes these removals and takes back all others. Gives the nodes where the page would not work with one. */
  sync(removals: readonly Removal[]): Set<Node> {
    const bySlot = new Slots<Removal[]>();
    for (const removal of removals) bySlot.set(removal, [...(bySlot.get(removal) ?? []), removal]);
    const wanted = [...bySlot].map((group) => this.editFor(group)).filter(({ original, value }) => value !== original);
    const recognised = wanted.filter(({ original }) => original.trim().length >= MIN_RECOGNISED);
    this.blankedFrom = new Map(recognised.map(({ original, value }) => [original, value]));
    for (const edit of this.made) {
      // A copy that the page has just added is not yet read, and so not among those wanted.
      const isWanted =
        bySlot.get(edit) || (edit.node.isConnected && this.blankedFrom.has(edit.original) && !fieldOf(edit));
      if (isWanted) continue;
      if (valueAt(edit) === edit.value) write(edit, edit.original);
      this.made.delete(edit);
    }
    if (wanted.length === 0) this.observer.disconnect();
    return new Set(wanted.filter((edit) => !this.make(edit)).map(({ node }) => node));
  }

  private editFor(removals: readonly Removal[]): Edit {
    const { node, attribute } = removals[0] as Removal;
    const original = this.originalAt({ node, attribute }) ?? valueAt({ node, attribute });
    if (removals.some(({ isMask }) => isMask)) this.streamed.add(node);
    const all = removals.flatMap(({ edits = [], isMask }) =>
      edits.map((edit) => (isMask ? { ...edit, text: '' } : edit)),
    );
    const edits = clusters(
      all.sort((a, b) => a.start - b.start),
      0,
    ).map((group) => ({
      ...hull(group),
      text: (group.find(({ text }) => text !== '')?.text ?? '') + (this.streamed.has(node) ? TRACE : ''),
    }));
    const cut = applyEdits(original, edits);
    return { node, attribute, original, value: removals.reduce((left, { without }) => without?.(left) ?? left, cut) };
  }

  private make(edit: Edit): boolean {
    const { node, value } = edit;
    if (this.refused.has(node)) return false;
    const current = valueAt(edit);
    const style = node.parentNode instanceof HTMLStyleElement && node.parentNode.sheet ? node.parentNode : undefined;
    // Writing the same value again would count as a change of the page, and be read again without end.
    if (current !== value) write(edit, value);
    // A content security policy may admit a style sheet by its hash alone.
    if (style && !style.sheet) {
      write(edit, current);
      this.refused.add(node);
      return false;
    }
    this.made.set(edit, edit);
    this.observer.observe(document, OBSERVED);
    this.observer.observe(Node.prototype.getRootNode.call(node), OBSERVED);
    return true;
  }

  private defend(records: MutationRecord[]): void {
    for (const record of records) this.keepExtended(record);
    // What has just become editable, or has moved into an editor, gets its words back.
    for (const edit of [...this.made].filter((made) => made.node.isConnected && fieldOf(made))) {
      if (valueAt(edit) === edit.value) write(edit, edit.original);
      this.made.delete(edit);
    }
    const returned = records.flatMap(({ type, target, addedNodes, attributeName }) =>
      type === 'childList'
        ? [...addedNodes].flatMap((node) => this.returnedIn(node))
        : this.returnedAt({ node: target, attribute: attributeName ?? undefined }),
    );
    if (returned.length === 0) return;
    if (this.rounds++ === 0) setTimeout(() => Object.assign(this, { rounds: 0 }));
    if (this.rounds > MAX_ROUNDS_IN_A_TASK) {
      this.onContested();
      setTimeout(() => this.defend(records), RETRY_MS);
      return;
    }
    for (const edit of this.made)
      if (!edit.node.isConnected && edit.node.ownerDocument === document) this.made.delete(edit);
    for (const edit of returned) this.make(edit);
  }

  /** A page that streams text with `+=` builds on what the mask left. It gets its words back, and they are read again. */
  private keepExtended({ type, target, addedNodes, removedNodes }: MutationRecord): void {
    const [before, after] = type === 'characterData' ? [target, target] : [removedNodes[0], addedNodes[0]];
    const edit = before && this.made.get({ node: before });
    if (!edit?.value.includes(TRACE) || !(after instanceof Text) || (after === before && after.data === edit.value))
      return;
    if (after.data.includes(edit.value)) after.data = after.data.replace(edit.value, () => edit.original);
  }

  private returnedIn(root: Node): Edit[] {
    const found: Edit[] = [];
    for (const stack = [root]; stack.length > 0; ) {
      const node = stack.pop() as Node;
      for (const attribute of isElement(node) ? attributeNamesOf(node) : [undefined])
        found.push(...this.returnedAt({ node, attribute }));
      for (const child of childrenOf(node)) stack.push(child);
    }
    return found;
  }

  private returnedAt(slot: Slot): Edit[] {
    const original = valueAt(slot);
    const earlier = this.made.get(slot);
    const value = earlier?.original === original ? earlier.value : this.blankedFrom.get(original);
    // A page that opens an editor on shielded text copies our marker into it.
    if (
      slot.node instanceof Text &&
      original.includes(MARKER) &&
      fieldOf(slot) &&
      this.withWords(original) !== original
    )
      write(slot, this.withWords(original));
    return value === undefined || fieldOf(slot) ? [] : [{ ...slot, original, value }];
  }
}

function write({ node, attribute }: Slot, value: string): void {
  if (attribute) Element.prototype.setAttribute.call(node, attribute, value);
  else node.nodeValue = value;
}
