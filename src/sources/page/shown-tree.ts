import { contains, renderParentOf, tagOf } from './dom';
import { tidyTable } from './shown-tables';
import type { Surroundings } from './surroundings';
import type { PageRun } from './walk';

const KEPT_TAGS = /^(?:h[1-6]|p|ul|ol|li|blockquote|pre|code|b|strong|i|em|del|s|sup|sub|a|table|caption|tr|td|th)$/;
const SAME_AS: Record<string, string> = { kbd: 'code', samp: 'code', tt: 'code', strike: 'del' };
const BLOCKS = 'h1, h2, h3, h4, h5, h6, p, div, ul, ol, li, blockquote, pre, table, caption, tr, td, th';
/** Deeper than any real document, and shallow enough for the converter, which recurses. */
const MAX_DEPTH = 200;

/** A plain copy of the elements around some runs, in shapes that Markdown has. */
export function shownTree(runs: readonly PageRun[], range?: Range): HTMLElement {
  const inert = document.implementation.createHTMLDocument();
  const copies = new Map<Surroundings, { copy: Element; depth: number }>();
  const numbers = new Map<Element, number>();
  const holder = range && itemAround(range.commonAncestorContainer);
  // A selection inside one cell or item is not a table or a list.
  const isLeftOut = ({ element, tag }: Surroundings): boolean =>
    Boolean(holder) && /^(?:t[dhr]|table|[ou]l|li)$/.test(tag) && contains(element, holder as Element);
  const copyOf = (around: Surroundings): Element => {
    const missing: Surroundings[] = [];
    let above: Surroundings | undefined = around;
    for (; above && !copies.has(above); above = above.parent) missing.push(above);
    let outer = (above && copies.get(above)) ?? { copy: inert.body, depth: 0 };
    for (const inner of missing.reverse()) {
      const shell = outer.depth < MAX_DEPTH && !isLeftOut(inner) ? shellOf(inner, inert, numbers) : undefined;
      // An inline tag that is styled as a block still has a line of its own.
      const line =
        shell && inner.block === inner.element && !shell.matches(BLOCKS) ? inert.createElement('div') : undefined;
      for (const copy of [line, shell])
        if (copy) outer = { copy: outer.copy.appendChild(copy), depth: outer.depth + 1 };
      copies.set(inner, outer);
    }
    return outer.copy;
  };
  for (const run of runs) {
    const parent = copyOf(run.around);
    const lines = run.keepsLines && !parent.closest('pre') ? run.text.split('\n') : [run.text];
    parent.append(...lines.flatMap((line, index) => (index === 0 ? [line] : [inert.createElement('br'), line])));
  }
  for (const link of inert.querySelectorAll('a')) if (link.querySelector(BLOCKS)) linkEachBlock(link);
  for (const list of inert.querySelectorAll('ol')) numberAsShown(list);
  for (const table of inert.querySelectorAll('table')) tidyTable(table);
  return inert.body;
}

function itemAround(node: Node): Element | null | undefined {
  return (node instanceof Element ? node : renderParentOf(node))?.closest('li, td, th');
}

function shellOf(around: Surroundings, inert: Document, numbers: Map<Element, number>): Element | undefined {
  const { element, block, style } = around;
  const tag = isCodeBlock(around) ? 'pre' : (SAME_AS[tagOf(element)] ?? tagOf(element));
  if (element instanceof HTMLInputElement)
    return Object.assign(inert.createElement('input'), { defaultChecked: element.checked });
  if (!KEPT_TAGS.test(tag)) {
    // The parts of a formula are laid out as blocks.
    if (block === element && element.namespaceURI?.endsWith('MathML')) return undefined;
    if (block === element) return /^t(?:head|body|foot)$/.test(tag) ? undefined : inert.createElement('div');
    return style?.textDecorationLine.includes('line-through') ? inert.createElement('del') : undefined;
  }
  const shell = inert.createElement(tag);
  if (element instanceof HTMLAnchorElement && /^(?:https?|mailto):/.test(element.href))
    shell.setAttribute('href', element.href);
  if (tag === 'pre')
    shell.lang =
      /\blang(?:uage)?-([\w+#]{1,20})\b/.exec(`${element.className} ${element.firstElementChild?.className}`)?.[1] ??
      '';
  if (element instanceof HTMLLIElement) shell.setAttribute('value', String(numberOf(element, numbers)));
  if (element instanceof HTMLTableCellElement && shell instanceof HTMLTableCellElement)
    Object.assign(shell, { colSpan: element.colSpan, rowSpan: element.rowSpan });
  return shell;
}

/** Highlighters draw code in any element that keeps its spaces in a fixed-width font. */
function isCodeBlock({ element, block, style, parent, tag }: Surroundings): boolean {
  if (style?.whiteSpaceCollapse !== 'preserve' || /^(?:t[dhr]|table|li|body|html)$/.test(tag)) return false;
  const isOutermost = parent?.style?.whiteSpaceCollapse !== 'preserve';
  const hasLines = block === element || (tag === 'code' && element.textContent?.trim().includes('\n') === true);
  return isOutermost && hasLines && (tag === 'code' || /mono|courier|consolas/i.test(style.fontFamily));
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

/** The converter counts up from a list's start, so each jump begins a list of its own. */
function numberAsShown(list: HTMLOListElement): void {
  const items = [...list.querySelectorAll('li')].filter((item) => item.closest('ol, ul') === list);
  const parts: HTMLOListElement[] = [];
  for (const item of items) {
    const last = parts.at(-1);
    if (!last || last.start + last.childElementCount !== item.value)
      parts.push(Object.assign(list.ownerDocument.createElement('ol'), { start: item.value }));
    parts.at(-1)?.append(item);
  }
  list.replaceWith(...(list.textContent?.trim() ? list.childNodes : []), ...parts);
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
