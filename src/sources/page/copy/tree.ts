import { attributeOf, contains, renderParentOf, tagOf } from '../dom';
import type { Surroundings } from '../surroundings';
import type { PageRun } from '../walk';
import { formulaShell, wrapsFormula } from './formulas';
import { markItem, tidyLists } from './lists';
import { markCell, tidyTable } from './tables';

const KEPT_TAGS = /^(?:h[1-6]|p|ul|ol|li|blockquote|pre|code|b|strong|i|em|del|s|sup|sub|a|table|caption|tr|td|th)$/;
const SAME_AS: Record<string, string> = { kbd: 'code', samp: 'code', tt: 'code', strike: 'del' };
const BY_ROLE = new Map(
  Object.entries({
    table: 'table',
    grid: 'table',
    rowgroup: 'tbody',
    row: 'tr',
    cell: 'td',
    gridcell: 'td',
    columnheader: 'th',
    rowheader: 'th',
  }),
);
const BLOCKS = 'h1, h2, h3, h4, h5, h6, p, div, ul, ol, li, blockquote, pre, table, caption, tr, td, th';
const PRICE = /^\s*(?:\p{Sc}[\d.,\s]{1,30}|[\d.,\s]{1,30}\p{Sc})\s*$/u;
/** Deeper than any real document, and shallow enough for the converter, which recurses. */
const MAX_DEPTH = 200;

/** A plain copy of the elements around some runs, in shapes that Markdown has. */
export function shownTree(runs: readonly PageRun[], range?: Range): HTMLElement {
  const inert = document.implementation.createHTMLDocument();
  const copies = new Map<Surroundings, { copy: Element; depth: number }>();
  // The number of each list item, and the column of each cell.
  const numbers = new Map<Element, number>();
  const holder = range && itemAround(range.commonAncestorContainer);
  // A selection inside one cell or item is not a table or a list.
  const isLeftOut = ({ element, tag }: Surroundings): boolean =>
    (Boolean(holder) && /^(?:t[dhr]|table|[ou]l|li)$/.test(tag) && contains(element, holder as Element)) ||
    wrapsFormula(element);
  const copyOf = (around: Surroundings): Element => {
    const missing: Surroundings[] = [];
    let above: Surroundings | undefined = around;
    for (; above && !copies.has(above); above = above.parent) missing.push(above);
    let outer = (above && copies.get(above)) ?? { copy: inert.body, depth: 0 };
    for (const inner of missing.reverse()) {
      const shell = outer.depth < MAX_DEPTH && !isLeftOut(inner) ? shellOf(inner, inert, numbers) : undefined;
      // An inline tag that is styled as a block still has a line of its own.
      const line =
        shell &&
        inner.block === inner.element &&
        !isPartOfPrice(inner) &&
        !shell.matches(BLOCKS) &&
        !(inner.element instanceof MathMLElement)
          ? inert.createElement('div')
          : undefined;
      for (const copy of [line, shell])
        if (copy) outer = { copy: outer.copy.appendChild(copy), depth: outer.depth + 1 };
      copies.set(inner, outer);
    }
    return outer.copy;
  };
  for (const [index, run] of runs.entries()) {
    const parent = copyOf(run.around);
    if (!scriptTagOf(run.around) && !parent.closest('pre, sup, sub, math') && standsApart(runs[index - 1], run))
      parent.append(' ');
    const lines = run.keepsLines && !parent.closest('pre') ? run.text.split('\n') : [run.text];
    parent.append(...lines.flatMap((line, index) => (index === 0 ? [line] : [inert.createElement('br'), line])));
  }
  for (const link of inert.querySelectorAll('a')) if (link.querySelector(BLOCKS)) linkEachBlock(link);
  tidyLists(inert.body);
  for (const table of inert.querySelectorAll('table')) tidyTable(table);
  return inert.body;
}

function itemAround(node: Node): Element | null | undefined {
  return (node instanceof Element ? node : renderParentOf(node))?.closest('li, td, th');
}

function shellOf(around: Surroundings, inert: Document, numbers: Map<Element, number>): Element | undefined {
  const { element, block, style } = around;
  const tag = isCodeBlock(around) ? 'pre' : (roleTagOf(element) ?? SAME_AS[tagOf(element)] ?? tagOf(element));
  if (isPartOfPrice(around)) return isCents(element) ? inert.createElement('sup') : undefined;
  if (element instanceof MathMLElement) return formulaShell(element, inert);
  if (element instanceof HTMLInputElement)
    return Object.assign(inert.createElement('input'), { defaultChecked: element.checked });
  if (!KEPT_TAGS.test(tag)) {
    if (block === element) return /^t(?:head|body|foot)$/.test(tag) ? undefined : inert.createElement('div');
    const styled = style?.textDecorationLine.includes('line-through') ? 'del' : scriptTagOf(around);
    return styled && inert.createElement(styled);
  }
  const shell = inert.createElement(tag);
  if (element instanceof HTMLAnchorElement && /^(?:https?|mailto):/.test(element.href))
    shell.setAttribute('href', element.href);
  if (tag === 'pre')
    shell.lang =
      /\blang(?:uage)?-([\w+#]{1,20})\b/.exec(`${element.className} ${element.firstElementChild?.className}`)?.[1] ??
      '';
  if (element instanceof HTMLLIElement) markItem(shell, element, numbers);
  if (element instanceof HTMLTableRowElement) shell.dataset.row = String(element.rowIndex);
  if (element instanceof HTMLTableCellElement) markCell(shell as HTMLTableCellElement, element, numbers);
  else if (/^t[dh]$/.test(tag)) shell.dataset.column = String(cellsBefore(element));
  return shell;
}

function roleTagOf(element: Element): string | undefined {
  return /^(?:div|span)$/.test(tagOf(element)) ? BY_ROLE.get(attributeOf(element, 'role') ?? '') : undefined;
}

function cellsBefore({ previousElementSibling: before }: Element): number {
  return before ? cellsBefore(before) + Number(before.checkVisibility() && roleTagOf(before) !== undefined) : 0;
}

/** Shops set the sign, the whole amount and the cents side by side in a flex box. */
function isPartOfPrice({ parent }: Surroundings): boolean {
  const isRow = parent?.style?.display.endsWith('flex') && parent.style.flexDirection === 'row';
  const parts = parent && isRow && parent.element.childElementCount <= 4 ? [...parent.element.children] : [];
  const numbers = parts.filter(({ textContent }) => /\d/.test(textContent ?? ''));
  // Two numbers of one size are two amounts.
  const isOne = numbers.length === 1 || (numbers.length === 2 && isCents(numbers[1] as Element));
  return isOne && PRICE.test(parent?.element.textContent ?? '');
}

function isCents(element: Element): boolean {
  const sizeOf = (part: Element): number => Number.parseFloat(getComputedStyle(part).fontSize);
  const before = element.previousElementSibling;
  return (
    before !== null &&
    /\d\s*$/.test(before.textContent ?? '') &&
    /\d/.test(element.textContent ?? '') &&
    sizeOf(element) < sizeOf(before) * 0.9
  );
}

/** Highlighters draw code in any element that keeps its spaces in a fixed-width font. */
function isCodeBlock({ element, block, style, parent, tag }: Surroundings): boolean {
  if (style?.whiteSpaceCollapse !== 'preserve' || /^(?:t[dhr]|table|li|body|html)$/.test(tag)) return false;
  const isOutermost = parent?.style?.whiteSpaceCollapse !== 'preserve';
  const hasLines = block === element || (tag === 'code' && element.textContent?.trim().includes('\n') === true);
  return isOutermost && hasLines && (tag === 'code' || /mono|courier|consolas/i.test(style.fontFamily));
}

/** Prices raise their cents, and units their powers, with styles as often as with tags. */
function scriptTagOf({ style, parent }: Surroundings): 'sup' | 'sub' | undefined {
  if (!style || !parent?.style) return undefined;
  const size = Number.parseFloat(parent.style.fontSize);
  const isSmall = Number.parseFloat(style.fontSize) < size * 0.9;
  const shift =
    (Number.parseFloat(style.verticalAlign) || 0) -
    (style.position === 'relative' ? Number.parseFloat(style.top) || 0 : 0);
  if (style.verticalAlign === 'super' || (isSmall && (/top$/.test(style.verticalAlign) || shift > size * 0.15)))
    return 'sup';
  return style.verticalAlign === 'sub' || (isSmall && shift < -size * 0.15) ? 'sub' : undefined;
}

/** Whether margins or a wrapped line part two runs that have no space between them. */
function standsApart(earlier: PageRun | undefined, run: PageRun): boolean {
  const touches = /[\p{L}\p{N}]$/u.test(earlier?.text.slice(-2) ?? '') && /^[\p{L}\p{N}\p{Sc}]/u.test(run.text);
  if (!earlier || !touches || earlier.around === run.around || earlier.around.block !== run.around.block) return false;
  const [before, after] = [earlier, run].map(({ node }) => {
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  });
  const [a, b] = [before?.at(-1), after?.[0]];
  if (!a || !b) return false;
  const isInBox = [earlier, run].some(({ around }) => around.style?.display.startsWith('inline-'));
  return b.top >= a.bottom ? isInBox : Math.max(b.left - a.right, a.left - b.right) > Math.max(2, a.height * 0.15);
}

/** A link in Markdown is one line long. */
function linkEachBlock(link: HTMLAnchorElement): void {
  const leaves = [link, ...link.querySelectorAll(BLOCKS)].filter((block) => !block.closest('pre'));
  for (const block of leaves) {
    let part: Element | undefined;
    for (const child of [...block.childNodes]) {
      const isBlock = child instanceof Element && (child.matches(BLOCKS) || child.querySelector(BLOCKS));
      if (isBlock) part = undefined;
      else if (part || child.textContent?.trim()) {
        part ??= block.insertBefore(link.cloneNode() as Element, child);
        part.append(child);
      }
    }
  }
  link.replaceWith(...link.childNodes);
}
