/** A wider table is no data that anyone reads, and its spans could make it any size. */
const MAX_COLUMNS = 100;

/** Stands for a bar in a cell, since the converter makes one of `||`. It is the last character for private use. */
export const BAR = '\u{10fffd}';

/** Gives a cell's copy its spans, and the column that it stands in though the cells before it are not copied. */
export function markCell(shell: HTMLTableCellElement, cell: HTMLTableCellElement, columns: Map<Element, number>): void {
  const rows = columns.has(cell) ? [] : [...(cell.closest('table')?.rows ?? [])].filter((row) => row.checkVisibility());
  // For each column, the first row that no cell from above reaches into.
  const freeFrom: number[] = [];
  for (const [top, row] of rows.entries()) {
    let left = 0;
    for (const other of [...row.cells].filter((shown) => shown.checkVisibility())) {
      while ((freeFrom[left] ?? 0) > top) left++;
      columns.set(other, left);
      for (const end = left + other.colSpan; left < end; left++) freeFrom[left] = top + (other.rowSpan || rows.length);
    }
  }
  Object.assign(shell, { colSpan: cell.colSpan, rowSpan: cell.rowSpan }).dataset.column = String(
    columns.get(cell) ?? 0,
  );
}

/** Makes a copied table a full grid of simple cells or, if it is the page's layout, plain blocks. */
export function tidyTable(table: HTMLTableElement): void {
  const hasBlocks = table.querySelector('h1, h2, h3, ul, ol, pre, p + p') && !table.querySelector('th');
  const isWellFormed = [...table.querySelectorAll('tr, td, th')].every((part) =>
    part.parentElement?.matches(part.matches('tr') ? 'table' : 'tr'),
  );
  // A browser draws the foot last and the head first, wherever they stand.
  if (isWellFormed) table.append(...[...table.rows].sort((a, b) => Number(a.dataset.row) - Number(b.dataset.row)));
  const grid = hasBlocks || !isWellFormed || table.querySelector('table') ? undefined : gridOf(table);
  if (!grid) {
    const own = [...table.querySelectorAll('caption, tr, td, th')].filter((part) => part.closest('table') === table);
    for (const part of [...own, table]) asBlock(part);
    return;
  }
  for (const cell of grid.flat()) flatten(cell);
  const width = Math.max(...grid.map((cells) => cells.length));
  for (const [index, row] of [...table.rows].entries())
    row.replaceChildren(
      ...Array.from({ length: width }, (_, column) => grid[index]?.[column] ?? emptyLike(row.cells[0] ?? row)),
    );
  // The converter takes a row for the heading only if nothing stands before it.
  const { caption } = table;
  table.replaceChildren(...table.rows);
  if (caption) table.before(asBlock(table.appendChild(caption)));
}

/** A merged cell's text is repeated in each row that it spans, so that every row reads by itself. */
function gridOf({ rows }: HTMLTableElement): Element[][] | undefined {
  const grid = [...rows].map((): Element[] => []);
  const columnOf = (cell?: HTMLElement): number => Number(cell?.dataset.column ?? Infinity);
  const first = [...rows].reduce((least, row) => Math.min(least, columnOf(row.cells[0])), Infinity);
  for (const [top, row] of [...rows].entries()) {
    let left = 0;
    for (const cell of row.cells) {
      left = Math.max(left, columnOf(cell) - first);
      while (grid[top]?.[left]) left++;
      if (left + cell.colSpan > MAX_COLUMNS) return undefined;
      for (const cells of grid.slice(top, cell.rowSpan === 0 ? undefined : top + cell.rowSpan)) {
        for (let column = 0; column < cell.colSpan; column++) cells[left + column] = emptyLike(cell);
        cells[left]?.append(...cell.cloneNode(true).childNodes);
      }
    }
  }
  return grid;
}

/** A cell in Markdown holds only lines. */
function flatten(cell: Element): void {
  for (const block of cell.querySelectorAll('h1, h2, h3, h4, h5, h6, ul, ol, li, blockquote')) asBlock(block);
  const texts = cell.ownerDocument.createNodeIterator(cell, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode())
    text.nodeValue = text.nodeValue?.replaceAll('|', BAR) ?? '';
}

function emptyLike({ ownerDocument, localName }: Element): Element {
  return ownerDocument.createElement(localName === 'th' ? 'th' : 'td');
}

function asBlock(element: Element): Element {
  const block = element.ownerDocument.createElement('div');
  block.append(...element.childNodes);
  element.replaceWith(block);
  return block;
}
