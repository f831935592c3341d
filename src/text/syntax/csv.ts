import Papa from 'papaparse';
import type { Value } from './syntax';

const DELIMITERS = ['\t', ';', '|', ','];
/** A title or a total may have other columns than the rows do. */
const MIN_SHARE_ALIKE = 0.6;
/** Numbered lines, as `cat -n` prints them, and Markdown's tables and indented code. */
const NOT_CSV = /^(?: +\d+\t|[|\t])/m;

/** The cells of delimited rows. Nothing for any other text. */
export function csvValues(whole: string): Value[] | undefined {
  const text = whole.replace(/^\ufeff/, '');
  const [best] = DELIMITERS.filter((delimiter) => text.includes(delimiter))
    .map((delimiter) => ({ delimiter, ...Papa.parse<string[]>(text, { delimiter }) }))
    .map((table) => ({ ...table, columns: table.errors.length > 0 ? 0 : columnsOf(table.data) }))
    .filter(({ columns, data }) => columns > 1 && isData(data, columns))
    .sort((a, b) => b.columns - a.columns);
  if (!best || NOT_CSV.test(text.slice(0, 2))) return undefined;

  const values: Value[] = [];
  let at = whole.length - text.length;
  for (const row of best.data)
    for (const [column, cell] of row.entries()) {
      const isQuoted = whole[at] === '"';
      const start = at + Number(isQuoted);
      const end = start + (isQuoted ? cell.replaceAll('"', '""') : cell).length;
      if (start < end) values.push({ start, end, reserved: isQuoted ? '"' : `"${best.delimiter}` });
      const next = column === row.length - 1 ? best.meta.linebreak : best.delimiter;
      at = whole.indexOf(next, end) + next.length;
    }
  return values;
}

/** How many columns most rows have, or 0. */
function columnsOf(rows: readonly string[][]): number {
  const widths = rows.filter((row) => row.join('') !== '').map(({ length }) => length);
  const median = widths.toSorted((a, b) => a - b)[widths.length >> 1] ?? 0;
  return widths.filter((width) => width === median).length >= widths.length * MIN_SHARE_ALIKE ? median : 0;
}

/** Prose puts a space after a comma, or three digits, or a line break. Code ends its lines with a semicolon. */
function isData(rows: readonly string[][], columns: number): boolean {
  const full = rows.filter(({ length }) => length === columns);
  const isInNumber = (before: string, cell: string): boolean =>
    /(?:^| )\D?\d{1,3}$/.test(before) && /^\d{3}\b/.test(cell) && /\s/.test(before + cell);
  const later = full.flatMap((row) =>
    row.slice(1).filter((cell, at) => cell.trim() && !isInNumber(row[at] ?? '', cell)),
  );
  const tight = later.filter((cell) => !/^\s/.test(cell));
  if (later.length < full.length / 2) return false;
  const hasShortCell = full[0]?.some((cell) => /^\S+$/.test(cell)) ?? false;
  return tight.length > later.length / 2
    ? full.length > 1 || (columns > 2 && hasShortCell)
    : full.length > 2 && columns > 2;
}
