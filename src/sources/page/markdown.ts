import TurndownService from 'turndown';
import { isOnShow } from '../../schema/hiding';
import { tagOf } from './dom';
import type { Surroundings } from './surroundings';
import type { PageRun } from './walk';

const KEPT_TAGS = /^(?:h[1-6]|p|ul|ol|li|blockquote|pre|code|b|strong|i|em|a|table|tr|td|th)$/;
/** Deeper than any real document, and shallow enough for the converter, which recurses. */
const MAX_DEPTH = 200;

/** Markdown of what a person sees. It is built from the visible runs alone, so nothing hidden can slip in. */
export function toMarkdown(runs: readonly PageRun[]): string {
  const shown = runs.filter((run) => run.around.channel === 'text' && run.around.style && isOnShow(run.hiding));
  if (!/html|xml/.test(document.contentType))
    return shown
      .map((run) => run.text)
      .join('')
      .trim();

  const inert = document.implementation.createHTMLDocument();
  const copies = new Map<Surroundings, { copy: Element; depth: number }>();
  const copyOf = (around: Surroundings): Element => {
    const missing: Surroundings[] = [];
    let above: Surroundings | undefined = around;
    for (; above && !copies.has(above); above = above.parent) missing.push(above);
    let outer = (above && copies.get(above)) ?? { copy: inert.body, depth: 0 };
    for (const inner of missing.reverse()) {
      const copy = outer.depth < MAX_DEPTH ? shellOf(inner, inert) : undefined;
      if (copy) outer = { copy: outer.copy.appendChild(copy), depth: outer.depth + 1 };
      copies.set(inner, outer);
    }
    return outer.copy;
  };
  for (const run of shown) {
    const parent = copyOf(run.around);
    const lines = run.keepsLines && !parent.closest('pre') ? run.text.split('\n') : [run.text];
    parent.append(...lines.flatMap((line, index) => (index === 0 ? [line] : [inert.createElement('br'), line])));
  }
  return converter().turndown(inert.body);
}

function shellOf({ element, block }: Surroundings, inert: Document): Element | undefined {
  const tag = tagOf(element);
  if (!KEPT_TAGS.test(tag))
    return block === element && !/^t(?:head|body|foot)$/.test(tag) ? inert.createElement('div') : undefined;
  const shell = inert.createElement(tag);
  if (element instanceof HTMLAnchorElement && /^(?:https?|mailto):/.test(element.href))
    shell.setAttribute('href', element.href);
  if (element instanceof HTMLOListElement) shell.setAttribute('start', String(element.start));
  return shell;
}

function converter(): TurndownService {
  const isDataCell = (cell: HTMLElement): boolean => isDataTable(cell.closest('table'));
  return new TurndownService({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-', emDelimiter: '*' })
    .addRule('preformatted', {
      filter: 'pre',
      replacement: (_, node) => {
        const code = linesOf(node).replace(/\n$/, '');
        const fence = '`'.repeat(
          (code.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3),
        );
        return `\n\n${fence}\n${code}\n${fence}\n\n`;
      },
    })
    .addRule('table', {
      filter: (node) => node.nodeName === 'TR' && isDataCell(node),
      replacement: (_, row) => {
        const cells = [...row.children].map((cell) => linesOf(cell).replace(/\s+/g, ' ').replaceAll('|', '\\|').trim());
        const underline = row.previousElementSibling?.nodeName === 'TR' ? '' : `|${' --- |'.repeat(cells.length)}\n`;
        return `| ${cells.join(' | ')} |\n${underline}`;
      },
    });
}

/** Like `textContent`, but a break or a block ends its line. */
function linesOf(node: Node): string {
  if (node.nodeName === 'BR') return '\n';
  const text = node.nodeValue ?? [...node.childNodes].map(linesOf).join('');
  return /^(?:DIV|P|LI)$/.test(node.nodeName) && !text.endsWith('\n') ? `${text}\n` : text;
}

const dataTables = new WeakMap<Element, boolean>();

/** A table that holds headings, lists or other tables is the page's layout, and reads better as paragraphs. */
function isDataTable(table: Element | null): boolean {
  if (!table) return false;
  const isData = dataTables.get(table) ?? !table.querySelector('table, h1, h2, h3, ul, ol, pre, p + p');
  dataTables.set(table, isData);
  return isData;
}
