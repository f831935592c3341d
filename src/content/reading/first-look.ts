import type { ShieldOrder } from '../../schema/protocol';
import { renderParentOf } from '../../sources/page/dom';
import { tellingNodes } from '../../sources/page/telling-words';
import { sendToWorker } from '../worker-link';
import { paragraphOf } from './changes';
import type { Reader } from './reader';
import { inSlices } from './slices';

/** Enough for a planted block. Many larger places would take as long to read as the page. */
const MAX_ELEMENTS = 30;

/**
 * An agent may read a page sooner than all of it can be screened. So the few places that look like an order go to
 * the rules at once, for the shield alone: the verdict comes from the whole page, and can take the order back.
 */
export async function firstLook(reader: Reader): Promise<ShieldOrder | undefined> {
  const blocks = tellingNodes().map(paragraphOf).filter(isSmall).map(blockAround) as Element[];
  const roots = new Set(blocks.flatMap((block) => [block.previousElementSibling, block, block.nextElementSibling]));
  if (roots.size === 0) return undefined;
  const { value: passages } = await inSlices(reader.read([...roots].filter(isSmall)));
  return sendToWorker({ type: 'firstLook', passages });
}

function blockAround(node: Node): Node {
  const parent = renderParentOf(node);
  return parent && parent !== document.body && parent !== document.head && isSmall(parent) ? blockAround(parent) : node;
}

function isSmall<N extends Node>(node: N | null): node is N {
  if (!(node instanceof Element)) return node instanceof CharacterData;
  return Element.prototype.getElementsByTagName.call(node, '*').length <= MAX_ELEMENTS;
}
