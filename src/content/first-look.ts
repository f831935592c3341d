import { cuedNodes } from '../page/cues';
import { renderParentOf } from '../page/dom';
import type { ShieldOrder } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { paragraphOf } from './changes';
import { Reader } from './reader';
import { inSlices } from './slices';
import { sendToWorker } from './worker-link';

/** Enough for a planted block. Many larger places would take as long to read as the page. */
const MAX_ELEMENTS = 30;

/**
 * An agent may read a page sooner than all of it can be screened. So the few places that look like an order go to
 * the rules at once, for the shield alone: the verdict comes from the whole page, and can take the order back.
 */
export async function firstLook(): Promise<{ order: ShieldOrder; reader: Reader } | undefined> {
  const reader = new Reader(() => undefined);
  const places: Passage[][] = [];
  for (const block of new Set(cuedNodes().map(paragraphOf).filter(isSmall).map(blockAround))) {
    const { previousElementSibling: before, nextElementSibling: after } = block as Element;
    places.push((await inSlices(reader.read([before, block, after].filter(isSmall)))).value);
  }
  if (places.length === 0) return undefined;
  const order = (await sendToWorker({ type: 'firstLook', places })) as ShieldOrder;
  return order.passages.length > 0 ? { order, reader } : undefined;
}

function blockAround(node: Node): Node {
  const parent = renderParentOf(node);
  return parent && parent !== document.body && parent !== document.head && isSmall(parent) ? blockAround(parent) : node;
}

function isSmall(node: Node | null): node is Node {
  if (!(node instanceof Element)) return node instanceof CharacterData;
  return Element.prototype.getElementsByTagName.call(node, '*').length <= MAX_ELEMENTS;
}
