// Lists as a browser shows them: their numbers, their letters and their nesting.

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
  if (letters) shell.setAttribute('data-letters', letterCase === 'upper' ? letters.toUpperCase() : letters);
}

export function tidyLists(root: Element): void {
  // Editors indent by putting a list beside the item that it belongs to.
  for (const list of root.querySelectorAll(':is(ol, ul) > :is(ol, ul)')) {
    const item = list.previousElementSibling;
    if (item?.localName === 'li') item.append(list);
  }
  for (const list of root.querySelectorAll('ol')) numberAsShown(list);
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
      const goesOn = letters
        ? last?.nodeName === 'UL'
        : last?.nodeName === 'OL' && last.start + last.childElementCount === item.value;
      if (!goesOn) parts.push(Object.assign(ownerDocument.createElement(letters ? 'ul' : 'ol'), { start: item.value }));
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
    let next = list.reversed && !list.hasAttribute('start') ? items.length : list.start;
    for (const other of items) {
      numbers.set(other, other.hasAttribute('value') ? other.value : next);
      next = (numbers.get(other) ?? 0) + (list.reversed ? -1 : 1);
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
