import { attributeNamesOf, childrenOf, isElement } from '../../sources/page/dom';
import { FIELD_VALUE, type Slot, saidAt, valueAt } from '../../sources/page/originals';
import { applyEdits } from '../../text/edits';
import { merged } from '../../text/spans';
import { isEditable, isHiddenInput, type Removal } from './plan';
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
const TRUCE_MS = 250;
const OBSERVED: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true };

/** The shield's changes to a document: made again when the page puts its text back, and undone when no longer wanted. */
export class Edits {
  private readonly made = new Slots<Edit>();
  private blankedFrom = new Map<string, string>();
  private readonly observer = new MutationObserver((records) => this.defend(records));
  private readonly submitted = new WeakSet<Node>();
  private readonly refused = new WeakSet<Node>();
  /** Text that came late may still be growing, so its cuts leave a trace too. */
  private readonly streamed = new WeakSet<Node>();
  private rounds = 0;

  constructor(private readonly onContested: () => void) {}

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
      const isWanted = bySlot.get(edit) || (edit.node.isConnected && this.blankedFrom.has(edit.original));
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
    if (removals.some(({ isVeil }) => isVeil)) this.streamed.add(node);
    const spans = merged(removals.flatMap((removal) => removal.spans ?? []));
    const cut = applyEdits(
      original,
      spans.map((span) => ({ ...span, text: this.streamed.has(node) ? TRACE : '' })),
    );
    return { node, attribute, original, value: removals.reduce((left, { without }) => without?.(left) ?? left, cut) };
  }

  private make(edit: Edit): boolean {
    const { node, attribute, value } = edit;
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
    const field = attribute ? node : node.parentNode;
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) this.keepSubmitting(field);
    this.made.set(edit, edit);
    this.observer.observe(document, OBSERVED);
    this.observer.observe(Node.prototype.getRootNode.call(node), OBSERVED);
    return true;
  }

  private defend(records: MutationRecord[]): void {
    for (const record of records) this.keepExtended(record);
    const returned = records.flatMap(({ type, target, addedNodes, attributeName }) =>
      type === 'childList'
        ? [...addedNodes].flatMap((node) => this.returnedIn(node))
        : this.returnedAt({ node: target, attribute: attributeName ?? undefined }),
    );
    if (returned.length === 0) return;
    if (this.rounds++ === 0) setTimeout(() => Object.assign(this, { rounds: 0 }));
    if (this.rounds > MAX_ROUNDS_IN_A_TASK) {
      this.onContested();
      setTimeout(() => this.defend(records), TRUCE_MS);
      return;
    }
    for (const edit of this.made)
      if (!edit.node.isConnected && edit.node.ownerDocument === document) this.made.delete(edit);
    for (const edit of returned) this.make(edit);
  }

  /** A page that streams text with `+=` builds on what the veil left. It gets its words back, and they are read again. */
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
    if (value === undefined) return [];
    const isKept = !earlier && (isEditable(slot.node) || (slot.attribute === 'value' && !isHiddenInput(slot.node)));
    return isKept ? [] : [{ ...slot, original, value }];
  }

  /** Unless a field has been edited since, the site's own value is put back as the form's data is gathered. */
  private keepSubmitting(input: HTMLInputElement | HTMLTextAreaElement): void {
    if (this.submitted.has(input)) return;
    this.submitted.add(input);
    const restore = ({ target, formData }: FormDataEvent): void => {
      const byDefault = { node: input, attribute: input instanceof HTMLInputElement ? 'value' : undefined };
      const original =
        this.originalAt({ node: input, attribute: FIELD_VALUE }) ??
        (input.value === input.defaultValue ? saidAt(byDefault, (slot) => this.originalAt(slot)) : undefined);
      const entries = [...formData];
      const entry = entries.find(([name, value]) => name === input.name && value === input.value);
      if (target !== input.form || original === undefined || !entry) return;
      entry[1] = original;
      for (const [name] of entries) formData.delete(name);
      for (const [name, value] of entries) formData.append(name, value);
    };
    const root = input.getRootNode();
    (root instanceof ShadowRoot ? root : window).addEventListener('formdata', restore as EventListener, {
      capture: true,
    });
  }
}

function write({ node, attribute }: Slot, value: string): void {
  if (attribute === FIELD_VALUE) (node as HTMLTextAreaElement).value = value;
  else if (attribute) Element.prototype.setAttribute.call(node, attribute, value);
  else node.nodeValue = value;
}
