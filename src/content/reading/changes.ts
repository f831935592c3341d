import { isElement, renderParentOf } from '../../sources/page/dom';
import { ADDS_TEXT } from '../agent/link';
import { access } from './access';
import { canHostShadow } from './focus';
import { LateShadows } from './late-shadows';

const OBSERVED: MutationObserverInit = { subtree: true, childList: true, characterData: true, attributes: true };
/** Beyond this many changed places, reading the whole page is cheaper than sorting them out. */
const MAX_PLACES = 1000;

/** Collects the places in a document that changed, and turns them into the subtrees to read again. */
export class Changes {
  private readonly observer = new MutationObserver((records) => this.note(records));
  private places = new Set<Node>();
  /** Places whose look may have changed, and not their words. Animations make many. */
  private restyled = new Set<Node>();
  private readonly lateShadows = new LateShadows((host) => this.add(host));

  /** `onRecords` is called in the observer's callback, before anyone else can have read the changes. */
  constructor(
    private readonly onChange: () => void,
    private readonly onRecords: (addedCharacters: number) => void,
  ) {}

  stop(): void {
    this.observer.disconnect();
  }

  start(): void {
    this.observer.observe(document, OBSERVED);
  }

  /** Call for each element read: an observer does not see into shadow roots or templates. */
  follow(element: Element, shadowRoot: ShadowRoot | null): void {
    if (element instanceof HTMLTemplateElement) this.observer.observe(element.content, OBSERVED);
    if (shadowRoot) this.observer.observe(shadowRoot, OBSERVED);
    else if (canHostShadow(element)) this.lateShadows.watch(element);
  }

  add(place: Node, how: 'reworded' | 'restyled' = 'reworded'): void {
    const places = how === 'restyled' ? this.restyled : this.places;
    if (!places.has(document)) places.add(places.size >= MAX_PLACES ? document : place);
    this.onChange();
  }

  /** The outermost changed subtrees, each a whole paragraph, so that a sentence is never read in halves. */
  take(withRestyled = true): Node[] {
    this.lateShadows.checkUndefined();
    const places = new Set([...this.places, ...(withRestyled ? this.restyled : [])]);
    this.places = new Set();
    if (withRestyled || places.has(document)) this.restyled = new Set();
    if (places.has(document)) return [document];
    const roots = new Set(
      [...places]
        .filter((place) => place.isConnected)
        .map(paragraphOf)
        .map(orItsEditor),
    );
    return [...roots]
      .filter((root) => {
        for (let above = renderParentOf(root); above; above = renderParentOf(above)) {
          if (roots.has(above)) return false;
        }
        return true;
      })
      .sort(inPageOrder);
  }

  private note(records: MutationRecord[]): void {
    for (const { type, target, addedNodes, removedNodes, previousSibling, attributeName } of records) {
      if (isElement(target) && access.isOurs?.(target)) continue;
      const added = [...addedNodes].filter((node) => !(isElement(node) && access.isOurs?.(node)));
      // A style sheet can hide or add text anywhere, and a template's content has no way back to its element.
      const sheets = [target, ...added].filter(isStyleSheet);
      if (sheets.length > 0) this.add(document, sheets.some(mayAddText) ? 'reworded' : 'restyled');
      if ((target.ownerDocument ?? document) !== document) this.add(document);
      else if (type !== 'childList')
        this.add(target, /^(?:class|style)$/.test(attributeName ?? '') ? 'restyled' : 'reworded');
      else for (const node of added) if (node.nodeValue?.trim() !== '') this.add(node);
      // Taking a node out of a line joins the words on either side; taking a frame out ends the wait for it.
      if ([...removedNodes].every((node) => isElement(node) && access.isOurs?.(node))) continue;
      const before = previousSibling?.nodeValue?.trim() === '' ? previousSibling.previousSibling : previousSibling;
      if (before) this.add(before);
      else this.onChange();
    }
    const added = records.flatMap(({ type, target, addedNodes }) =>
      type === 'characterData' ? [target] : [...addedNodes],
    );
    this.onRecords(added.reduce((sum, node) => sum + proseLengthOf(node), 0));
  }
}

function mayAddText({ textContent }: Node): boolean {
  return ADDS_TEXT.test(textContent ?? '');
}

function proseLengthOf(node: Node): number {
  const isCode = isStyleSheet(node) || node instanceof HTMLScriptElement;
  return isCode ? 0 : ((Reflect.get(Node.prototype, 'textContent', node) as string | null)?.length ?? 0);
}

function inPageOrder(a: Node, b: Node): number {
  return Node.prototype.compareDocumentPosition.call(a, b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1;
}

/** An editor that was typed into is read as one, to tell the typing from the rest. */
function orItsEditor(node: Node): Node {
  for (let above = renderParentOf(node); above; above = renderParentOf(above))
    if (access.isTypedInto?.(above)) return above;
  return node;
}

function paragraphOf(node: Node): Node {
  let place = node;
  for (let depth = 0; depth < 50 && isInLine(place); depth++) place = renderParentOf(place) ?? document;
  return place;
}

function isInLine(node: Node): boolean {
  if (!isElement(node)) return node instanceof Text || node instanceof ShadowRoot;
  return /^(?:inline|contents)/.test(getComputedStyle(node).display);
}

function isStyleSheet(node: Node): boolean {
  return node instanceof HTMLStyleElement || node.parentNode instanceof HTMLStyleElement;
}
