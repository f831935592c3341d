import { numeral } from '../../../text/numerals';

// Lists as a browser shows them: their numbers, their letters and their nesting.

const MIN_INDENT_PX = 15;
const COUNTER = /\bcounter(s)?\([\w-]+(?:, "[^"]*")?(?:, ([\w-]+))?\)/g;

/** Gives an item's copy its number and, where that is shown as letters, those. */
export function markItem(shell: Element, item: HTMLLIElement, numbers: Map<Element, number>): void {
  const number = numberOf(item, numbers);
  const label = labelOf(item, numbers);
  shell.setAttribute('value', String(number));
  shell.setAttribute('data-indent', String(indentOf(item)));
  if (isBullet(item)) shell.setAttribute('data-letters', '');
  if (label !== String(number)) shell.setAttribute('data-letters', label);
}

/** A page may draw the label from CSS counters, which no API gives. They are taken to count the items of each list. */
function labelOf(item: HTMLLIElement, numbers: Map<Element, number>): string {
  const drawn = ['::marker', '::before'].flatMap((pseudo) => [
    ...getComputedStyle(item, pseudo).content.matchAll(COUNTER),
  ]);
  const [, isNested, style = ''] = drawn.at(-1) ?? [undefined, undefined, getComputedStyle(item).listStyleType];
  const own = numeral(numberOf(item, numbers), style);
  const outer = (isNested || drawn.length > 1) && item.parentElement?.closest<HTMLLIElement>('ol > li');
  return outer ? `${labelOf(outer, numbers)}.${own}` : own;
}

export function tidyLists(root: Element): void {
  for (const item of root.querySelectorAll('li')) nestByLook(item);
  // Editors indent by putting a list beside the item that it belongs to.
  for (const list of root.querySelectorAll(':is(ol, ul) > :is(ol, ul)')) {
    const item = list.previousElementSibling;
    if (item?.localName === 'li') item.append(list);
  }
  for (const list of root.querySelectorAll('ol')) numberAsShown(list);
}

/** Editors also keep a list flat and pad its deeper items, or wrap a sub-list in an item with no words of its own. */
function nestByLook(item: HTMLLIElement): void {
  const before = item.previousElementSibling;
  if (!(before instanceof HTMLLIElement) || !item.parentElement) return;
  const isWrapper = [...item.childNodes].every((node) => /^[OU]L$/.test(node.nodeName) || !node.textContent?.trim());
  if (isWrapper) {
    before.append(...item.childNodes);
    item.remove();
  } else if (Number(item.dataset.indent) > Number(before.dataset.indent) + MIN_INDENT_PX) {
    const tag = item.parentElement.localName;
    const list =
      before.lastElementChild?.localName === tag
        ? before.lastElementChild
        : before.appendChild(item.ownerDocument.createElement(tag));
    nestByLook(list.appendChild(item));
  }
}

function indentOf(item: Element): number {
  const { paddingInlineStart, marginInlineStart, display } = getComputedStyle(item);
  const isStacked = display === 'list-item' && !/flex|grid/.test(getComputedStyle(item.parentElement ?? item).display);
  return isStacked ? Number.parseFloat(paddingInlineStart) + Number.parseFloat(marginInlineStart) : 0;
}

function isBullet(item: HTMLLIElement): boolean {
  return item.dataset.list === 'bullet' || /^(?:disc|circle|square)$/.test(getComputedStyle(item).listStyleType);
}

/** The converter counts up from a list's start, so each jump begins a list of its own. Markdown has no letters, so those become text. */
function numberAsShown(list: HTMLOListElement): void {
  const { ownerDocument } = list;
  const parts: Node[] = [];
  const add = (node: Node): void => {
    const last = parts.at(-1) as HTMLOListElement | undefined;
    if (node.nodeName === 'DIV' && (node as Element).querySelector(':scope > li')) [...node.childNodes].forEach(add);
    else if (node.nodeName === 'LI') {
      const item = node as HTMLLIElement;
      const { letters } = item.dataset;
      if (letters) (item.querySelector(':scope > :is(p, div):first-child') ?? item).prepend(`${letters}. `);
      const isNumbered = letters === undefined;
      const goesOn = !isNumbered
        ? last?.nodeName === 'UL'
        : last?.nodeName === 'OL' && last.start + last.childElementCount === item.value;
      if (!goesOn)
        parts.push(Object.assign(ownerDocument.createElement(isNumbered ? 'ol' : 'ul'), { start: item.value }));
      parts.at(-1)?.appendChild(item);
    } else if (node.textContent?.trim()) parts.push(node);
  };
  [...list.childNodes].forEach(add);
  list.replaceWith(...parts);
}

/** The number that a browser gives an item, whatever part of its list is copied. */
function numberOf(item: HTMLLIElement, numbers: Map<Element, number>): number {
  const list = item.closest('ol');
  if (list && !numbers.has(item)) {
    const items = [...list.querySelectorAll('li')].filter(
      (other) => other.closest('ol, ul') === list && other.checkVisibility(),
    );
    const first = list.reversed && !list.hasAttribute('start') ? items.length : list.start;
    // Where the page draws the numbers itself, each depth of padding counts by itself.
    let counters: { indent: number; next: number }[] = [];
    for (const other of items) {
      const isDrawn = getComputedStyle(other).listStyleType === 'none';
      const indent = isDrawn ? indentOf(other) : 0;
      counters = counters.filter((counter) => counter.indent <= indent + MIN_INDENT_PX);
      if ((counters.at(-1)?.indent ?? -Infinity) < indent - MIN_INDENT_PX)
        counters.push({ indent, next: counters.length > 0 ? 1 : first });
      const counter = counters.at(-1) as (typeof counters)[number];
      numbers.set(other, other.hasAttribute('value') ? other.value : counter.next);
      if (!(isDrawn && isBullet(other))) counter.next = (numbers.get(other) ?? 0) + (list.reversed ? -1 : 1);
    }
  }
  return numbers.get(item) ?? 1;
}
