import { boundsOf, contains, isElement, renderParentOf } from '../../sources/page/dom';
import { replaceSmuggled } from '../../text/invisible';
import { closeButton, create, type Overlay, openOverlay, placeBeside } from './overlay';

const MAX_WORDS = 1000;

let current: Overlay | undefined;

/** Scrolls to a node and shows some words there. It opens the sections around it, and changes nothing else. */
export function reveal(node: Node | undefined, title: string, words: string): void {
  current?.close();
  const overlay = openOverlay();
  current = overlay;
  const quote = create(
    'p',
    'words',
    replaceSmuggled(words.slice(0, MAX_WORDS), (run) => `[${[...run].length} invisible]`),
  );
  // An agent that reads the accessibility tree must not be handed the words a second time.
  quote.ariaHidden = 'true';
  const card = create(
    'div',
    'card',
    create('div', 'head', create('span', 'brand', `Page Canary · ${title}`), closeButton(overlay)),
    quote,
  );
  overlay.root.append(card);

  if (!node) return;
  for (let above = renderParentOf(node); above; above = renderParentOf(above))
    if (above instanceof HTMLDetailsElement) above.open = true;
  const anchor = anchorFor(node);
  if (!anchor) return;
  const outline = create('div', 'outline');
  overlay.root.prepend(outline);
  const follow = (): void => {
    const box = placeOf(node, anchor);
    Object.assign(outline.style, {
      left: `${box.left}px`,
      top: `${box.top}px`,
      width: `${box.width}px`,
      height: `${box.height}px`,
    });
    placeBeside(card, box);
  };
  anchor.scrollIntoView({ block: 'center', behavior: 'instant' });
  follow();
  for (const type of ['scroll', 'resize'])
    addEventListener(type, follow, { capture: true, passive: true, signal: overlay.signal });
}

/** Which of the top document's frames this one is in. Another site's windows can be compared, though not read. */
export function indexInTop(): number {
  let outermost: Window = window;
  while (outermost.parent !== top) outermost = outermost.parent;
  return Array.from({ length: top?.length ?? 0 }, (_, index) => top?.[index]).indexOf(outermost);
}

export function frameAt(index: number): Element | undefined {
  return [...document.querySelectorAll<HTMLIFrameElement>('iframe, frame')].find(
    ({ contentWindow }) => contentWindow === window[index],
  );
}

/** The words' own box. Where they have none, their element's, or else a line under what stands before them. */
function placeOf(node: Node, anchor: Element): DOMRect {
  const range = new Range();
  range.selectNodeContents(node);
  const [own, outer] = [range.getBoundingClientRect(), boundsOf(anchor)];
  if (anchor === renderParentOf(node) && own.width > 0 && own.height > 0) return own;
  return contains(anchor, node) ? outer : new DOMRect(outer.left, outer.bottom + 4, outer.width, 0);
}

/** The node's own element if it has a place on the page, or else the nearest one before or around it that does. */
function anchorFor(node: Node): Element | undefined {
  let element = isElement(node)
    ? node
    : (node instanceof Comment && node.previousElementSibling) || renderParentOf(node);
  while (element && !hasPlace(element)) element = element.previousElementSibling ?? renderParentOf(element);
  return element === document.documentElement ? undefined : element;
}

function hasPlace(element: Element): boolean {
  const { width, height, right, bottom, left } = boundsOf(element);
  // Inside a box that scrolls, what is above the window can still be brought into it.
  return (
    // An element whose words the shield has taken still has its place.
    width + height > 0 && right + scrollX > 0 && left < innerWidth && (bottom + scrollY > 0 || isScrolledPast(element))
  );
}

function isScrolledPast(element: Element): boolean {
  const parent = renderParentOf(element);
  return (
    parent !== undefined && parent !== document.documentElement && (parent.scrollTop > 0 || isScrolledPast(parent))
  );
}
