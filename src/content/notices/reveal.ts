import { isOnShow } from '../../schema/hiding';
import type { Passage, Span } from '../../schema/source';
import { boundsOf, isElement, renderParentOf } from '../../sources/page/dom';
import { replaceSmuggled } from '../../text/invisible';
import { placeLabel } from '../../text/labels';
import { closeButton, create, type Overlay, openOverlay, placeBeside } from './overlay';

const CONTEXT = 200;
const MAX_WORDS = 1000;

let current: Overlay | undefined;

/** Scrolls to where a passage is and shows its words there. It draws over the page and changes nothing in it. */
export function reveal(node: Node, passage: Passage, span: Span): void {
  current?.close();
  const overlay = openOverlay();
  current = overlay;
  const words = passage.text.slice(
    Math.max(0, span.start - CONTEXT),
    Math.min(span.end + CONTEXT, span.start + MAX_WORDS),
  );
  const quote = create(
    'p',
    'words',
    replaceSmuggled(words, (run) => `[${[...run].length} invisible]`),
  );
  // An agent that reads the accessibility tree must not be handed the words a second time.
  quote.ariaHidden = 'true';
  const card = create(
    'div',
    'card',
    create('div', 'head', create('span', 'brand', `Page Canary · ${placeLabel(passage)}`), closeButton(overlay)),
    quote,
  );
  overlay.root.append(card);

  const anchor = anchorFor(node, isOnShow(passage.hiding));
  if (!anchor) return;
  const outline = create('div', 'outline');
  overlay.root.prepend(outline);
  const follow = (): void => {
    const box = boundsOf(anchor);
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

/** The node's own element if it has a place on the page, or else the nearest one before or around it that does. */
function anchorFor(node: Node, isShown: boolean): Element | undefined {
  let element = isElement(node)
    ? node
    : (node instanceof Comment && node.previousElementSibling) || renderParentOf(node);
  while (element && !isShown && !hasPlace(element)) element = element.previousElementSibling ?? renderParentOf(element);
  return element === document.documentElement ? undefined : element;
}

function hasPlace(element: Element): boolean {
  const { width, height, right, bottom, left } = boundsOf(element);
  return width > 0 && height > 0 && right + scrollX > 0 && bottom + scrollY > 0 && left < innerWidth;
}
