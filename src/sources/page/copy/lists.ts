// Lists as a browser shows them: their numbers, their letters and their nesting.

const MIN_INDENT_PX = 15;
const ROMAN: [number, string][] = [
  [100, 'c'],
  [90, 'xc'],
  [50, 'l'],
  [40, 'xl'],
  [10, 'x'],
  [9, 'ix'],
  [5, 'v'],
  [4, 'iv'],
  [1, 'i'],
];

/** Gives an item's copy its number and, where that is shown as letters, those. */
export function markItem(shell: Element, item: HTMLLIElement, numbers: Map<Element, number>): void {
  const number = numberOf(item, numbers);
  const [, letterCase, system] = /^(lower|upper)-(alpha|latin|roman)$/.exec(getComputedStyle(item).listStyleType) ?? [];
  const letters =
    system && number > 0 && number < 400 ? (system === 'roman' ? romanOf(number) : lettersOf(number)) : '';
  shell.setAttribute('value', String(number));
  shell.setAttribute('data-indent', String(indentOf(item)));
  if (isBullet(item)) shell.setAttribute('data-letters', '');
  if (letters) shell.setAttribute('data-letters', letterCase === 'upper' ? letters.toUpperCase() : letters);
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

function lettersOf(number: number): string {
  return number > 0 ? lettersOf(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';
}

function romanOf(number: number): string {
  const [value = 0, digits = ''] = ROMAN.find(([least]) => least <= number) ?? [];
  return value > 0 ? digits + romanOf(number - value) : '';
}
