import { MAX_NEIGHBOURS } from './novelty';

const MAX_STEPS = 200;

/** The passages that stand before or after a text node, the nearest first. It asks for no style or layout. */
export function neighboursOf(
  from: Node,
  side: 'before' | 'after',
  passageAt: (node: Node) => number | undefined,
): number[] {
  const found = new Set([passageAt(from)]);
  let node: Node | null = from;
  for (let steps = 0; node && steps < MAX_STEPS && found.size <= MAX_NEIGHBOURS; steps++) {
    node = step(node, side);
    const id = node ? passageAt(node) : undefined;
    if (id !== undefined) found.add(id);
  }
  return [...found].slice(1) as number[];
}

/** The next leaf to one side, out of a shadow root if need be. */
function step(from: Node, side: 'before' | 'after'): Node | null {
  const get = (node: Node, link: string): Node | null => Reflect.get(Node.prototype, link, node);
  const [sibling, child] = side === 'before' ? ['previousSibling', 'lastChild'] : ['nextSibling', 'firstChild'];
  let node: Node | null = from;
  while (node && !get(node, sibling)) node = node instanceof ShadowRoot ? node.host : get(node, 'parentNode');
  node &&= get(node, sibling);
  while (node && get(node, child)) node = get(node, child);
  return node;
}
