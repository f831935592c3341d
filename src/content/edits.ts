import { applyEdit, type Edit, isEditable, isHiddenInput, valueAt } from '../page/blank';
import { attributeNamesOf, childrenOf, isElement } from '../page/dom';

interface Made extends Edit {
  original: string;
}

/** A shorter text may stand elsewhere by chance. */
const MIN_RECOGNISED = 24;
/** A page that restores its text from an observer of its own would otherwise never get to draw again. */
const MAX_ROUNDS_IN_A_TASK = 10;
const TRUCE_MS = 250;
const OBSERVED: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true };

/** The shield's changes to a document: made again when the page puts its text back, and undone on request. */
export class Edits {
  private readonly made = new Map<Node, Map<string | undefined, Made>>();
  private readonly blankedFrom = new Map<string, string>();
  private readonly observer = new MutationObserver((records) => this.defend(records));
  private undoing = new AbortController();
  private rounds = 0;

  constructor(private readonly onContested: () => void) {}

  /** False when the page would not work with the change. */
  make(edit: Edit): boolean {
    const { node, attribute, value } = edit;
    const current = valueAt(edit) ?? '';
    const earlier = this.made.get(node)?.get(attribute);
    // Writing the same value again would count as a change of the page, and be read again without end.
    if (current === value) return true;
    const original = earlier?.value === current ? earlier.original : current;
    const style = node.parentNode instanceof HTMLStyleElement && node.parentNode.sheet ? node.parentNode : undefined;
    applyEdit(edit);
    // A content security policy may admit a style sheet by its hash alone.
    if (style && !style.sheet) {
      applyEdit({ ...edit, value: current });
      return false;
    }
    if (!earlier && isHiddenInput(node) && attribute === 'value') this.keepSubmitting(node);
    this.made.set(node, (this.made.get(node) ?? new Map()).set(attribute, { ...edit, original }));
    if (original.trim().length >= MIN_RECOGNISED) this.blankedFrom.set(original, value);
    this.observer.observe(document, OBSERVED);
    this.observer.observe(Node.prototype.getRootNode.call(node), OBSERVED);
    return true;
  }

  /** Whether a node still holds something that we changed. */
  holds(node: Node): boolean {
    const edits = [node, ...childrenOf(node).slice(0, 1)].flatMap((part) => [...(this.made.get(part)?.values() ?? [])]);
    return node.isConnected && edits.some((edit) => valueAt(edit) === edit.value);
  }

  undo(): void {
    this.observer.disconnect();
    this.undoing.abort();
    this.undoing = new AbortController();
    for (const edit of [...this.made.values()].flatMap((byAttribute) => [...byAttribute.values()])) {
      if (valueAt(edit) === edit.value) applyEdit({ ...edit, value: edit.original });
    }
    this.made.clear();
    this.blankedFrom.clear();
  }

  private defend(records: MutationRecord[]): void {
    const returned = records.flatMap(({ type, target, addedNodes, attributeName }) =>
      type === 'childList'
        ? [...addedNodes].flatMap((node) => this.returnedIn(node))
        : this.returnedAt(target, attributeName ?? undefined),
    );
    if (returned.length === 0) return;
    if (this.rounds++ === 0) setTimeout(() => Object.assign(this, { rounds: 0 }));
    if (this.rounds > MAX_ROUNDS_IN_A_TASK) {
      this.onContested();
      const { signal } = this.undoing;
      setTimeout(() => signal.aborted || this.defend(records), TRUCE_MS);
      return;
    }
    for (const node of this.made.keys())
      if (!node.isConnected && node.ownerDocument === document) this.made.delete(node);
    for (const edit of returned) this.make(edit);
  }

  private returnedIn(root: Node): Edit[] {
    const found: Edit[] = [];
    for (const stack = [root]; stack.length > 0; ) {
      const node = stack.pop() as Node;
      for (const attribute of isElement(node) ? attributeNamesOf(node) : [undefined])
        found.push(...this.returnedAt(node, attribute));
      for (const child of childrenOf(node)) stack.push(child);
    }
    return found;
  }

  private returnedAt(node: Node, attribute: string | undefined): Edit[] {
    const current = valueAt({ node, attribute }) ?? '';
    const earlier = this.made.get(node)?.get(attribute);
    const value = earlier?.original === current ? earlier.value : this.blankedFrom.get(current);
    const isKept = !earlier && (isEditable(node) || (attribute === 'value' && !isHiddenInput(node)));
    return value === undefined || value === current || isKept ? [] : [{ node, attribute, value }];
  }

  /** A hidden input's value is its attribute, so the site's own value is put back as the form's data is gathered. */
  private keepSubmitting(input: HTMLInputElement): void {
    const restore = ({ target, formData }: FormDataEvent): void => {
      const made = this.made.get(input)?.get('value');
      const entries = [...formData];
      const entry = entries.find(([name, value]) => name === input.name && value === made?.value);
      if (target !== input.form || !made || !entry) return;
      entry[1] = made.original;
      for (const [name] of entries) formData.delete(name);
      for (const [name, value] of entries) formData.append(name, value);
    };
    const root = input.getRootNode();
    (root instanceof ShadowRoot ? root : window).addEventListener('formdata', restore as EventListener, {
      capture: true,
      signal: this.undoing.signal,
    });
  }
}
