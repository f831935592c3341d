import { contains, renderParentOf } from '../page/dom';
import { isConcealed } from '../schema/hiding';
import type { Passage } from '../schema/passage';
import type { Reader } from './reader';

/** A longer hidden stretch is a part of the site that is not on show, and not one planted block. */
const MAX_PARAGRAPHS = 8;

/** The other paragraphs of the hidden element that holds a passage: the goal of an order often stands in the next one. */
export function hiddenWith(passage: Passage, reader: Reader): Passage[] {
  if (passage.channel !== 'text' || !isConcealed(passage.hiding) || passage.hiding === 'frame') return [];
  const isAlike = (id: number): boolean =>
    reader.passages[id]?.hiding === passage.hiding && reader.passages[id]?.channel === 'text';
  let [first, last] = [passage.id, passage.id];
  while (isAlike(first - 1) && last - first <= MAX_PARAGRAPHS) first--;
  while (isAlike(last + 1) && last - first <= MAX_PARAGRAPHS) last++;
  if (first === last || last - first > MAX_PARAGRAPHS) return [];

  const nodeOf = (id: number): Node | undefined =>
    reader.passages[id]?.channel === 'text' ? reader.find(id)?.node : undefined;
  const outside = [nodeOf(first - 1), nodeOf(last + 1), document.body].filter((node) => node !== undefined);
  const start = nodeOf(passage.id);
  let holder: Element | undefined;
  for (let above = start && renderParentOf(start); above; above = renderParentOf(above)) {
    const element = above;
    if (outside.some((node) => contains(element, node))) break;
    holder = element;
  }
  return Array.from({ length: last - first + 1 }, (_, index) => reader.find(first + index))
    .filter((found) => found !== undefined)
    .filter(({ node }) => holder && contains(holder, node))
    .map((found) => found.passage);
}
