import { format } from 'numfmt';
import type { Hiding, Passage } from '../../../schema/source';
import { hasWords, mayHoldProse } from '../../../text/prose';
import type { Allowance, Document } from '../document';
import { Lines } from '../lines';
import { linksOf, type Part, proseInPart, themeOf, unpack } from '../office';
import { childOf, find, findAll, isTrue, proseInXml, treeOf, type XmlNode } from '../xml';
import { type CellStyle, cellStylesIn, type Font, fontOf, hidingOf, PLAIN, type Theme } from './styles';

type Found = Omit<Passage, 'id'>;

/** What the sheets of a workbook share. */
interface Book {
  strings: XmlNode[];
  /** A string that no cell shows is still in the file. */
  unused: Set<XmlNode>;
  styles: CellStyle[];
  theme: Theme;
  /** Its dates count from 1904, which is this many days later. */
  dayOffset: number;
}

const MIN_SIZE = 1;
const DAYS_TO_1904 = 1462;
const MIN_SENTENCE_WORDS = 5;
const MAX_EMPTY_CELLS = 50;

/** An .xlsx file: each row of each sheet as a line, and the prose of all its other parts. */
export function readWorkbook(bytes: Uint8Array, allowance: Allowance): Document {
  const { parts, attachments } = unpack(bytes, allowance);
  const partOf = (root: string): Part | undefined => parts.find((part) => part.root === root);
  const [workbook, table] = [partOf('workbook'), partOf('sst')];
  const tree = treeOf(workbook?.xml ?? '');
  const theme = themeOf(partOf('theme'));
  const strings = findAll(treeOf(table?.xml ?? ''), 'si');
  const dayOffset = isTrue(find(tree, 'workbookPr')?.attributes.date1904) ? DAYS_TO_1904 : 0;
  const book = {
    strings,
    unused: new Set(strings),
    styles: cellStylesIn(partOf('styleSheet')?.xml ?? '', theme),
    theme,
    dayOffset,
  };

  const links = workbook && linksOf(workbook, parts);
  const listed = new Map(findAll(tree, 'sheet').map(({ attributes }) => [links?.get(attributes.id ?? ''), attributes]));
  const sheets = [...new Set([...listed.keys(), ...parts])].filter((part): part is Part => part?.root === 'worksheet');
  const inSheets = sheets.flatMap((part) => {
    const { name = part.name, state = 'visible' } = listed.get(part) ?? { state: 'unlisted' };
    return readSheet(part, name.slice(0, 40), state === 'visible' ? undefined : 'display', book);
  });
  const unused = [...book.unused].map((string) =>
    findAll(string, 't')
      .map(({ text }) => text)
      .join(''),
  );
  const others = parts.filter((part) => part !== table && !sheets.includes(part)).flatMap(proseInPart);
  return { passages: [...inSheets, ...inMarkup(unused, 'unused text'), ...others], gaps: [], attachments };
}

function readSheet({ xml }: Part, name: string, outer: Hiding | undefined, book: Book): Found[] {
  const tree = treeOf(xml);
  const hiddenColumns = findAll(tree, 'col').filter(
    ({ attributes: { hidden, width } }) => isTrue(hidden) || Number(width) < MIN_SIZE / 2,
  );
  // Table styles and conditional formats are not worked out, so a short white label may well be on a colour.
  const hasOtherFills = Boolean(find(tree, 'tablePart') ?? find(tree, 'conditionalFormatting'));
  const lines = new Lines(name);
  lines.startParagraph(false, 'heading');
  lines.add({}, name, outer);
  const formulas: string[] = [];
  for (const [index, row] of findAll(tree, 'row').entries()) {
    const { r: number = index + 1, hidden, ht } = row.attributes;
    lines.startParagraph(true, `${name}, row ${number}`);
    let last = 0;
    for (const cell of findAll(row, 'c')) {
      const runs = runsOf(cell, book);
      formulas.push(
        ...(childOf(cell, 'f')?.text.match(/"(?:[^"]|"")*"/g) ?? []).filter(
          (text) => !runs[0]?.text.includes(text.slice(1, -1)),
        ),
      );
      if (runs.length === 0) continue;
      const column = columnOf(cell) || last + 1;
      const isFolded =
        isTrue(hidden) ||
        Number(ht) < MIN_SIZE ||
        hiddenColumns.some(({ attributes: { min, max } }) => Number(min) <= column && column <= Number(max));
      // Empty cells keep their places, so that each value stays under its heading.
      lines.add(
        {},
        ' | '.repeat(Math.max(0, Math.min(MAX_EMPTY_CELLS, column - Math.max(1, last)))),
        outer ?? (isTrue(hidden) ? 'display' : undefined),
      );
      const style = book.styles[Number(cell.attributes.s ?? 0)] ?? PLAIN;
      for (const { text, ...font } of runs) {
        const ground = hasOtherFills && !hasWords(text, MIN_SENTENCE_WORDS) ? undefined : style.ground;
        lines.add({}, text, outer ?? (isFolded ? 'display' : hidingOf({ ...style, ...font, ground })));
      }
      last = column;
    }
  }
  // Page headers, the prompts of checked cells and the tips of links.
  const rest = xml.replace(/<((?:\w+:)?sheetData)[\s>][\s\S]*<\/\1>/, '');
  return [
    ...lines.passages(),
    ...inMarkup(formulas, `${name}, formula`),
    ...proseInXml(rest, { channel: 'property', where: name, hiding: 'aside' }),
  ];
}

function runsOf(cell: XmlNode, { strings, unused, styles, theme, dayOffset }: Book): ({ text: string } & Font)[] {
  const { t: type = 'n', s: style = 0 } = cell.attributes;
  const value = childOf(cell, 'v')?.text ?? '';
  const string = type === 's' ? strings[Number(value)] : childOf(cell, 'is');
  if (string) {
    unused.delete(string);
    return string.children.flatMap((run) => {
      const font = childOf(run, 'rPr');
      const text = (run.name === 't' ? run : childOf(run, 't'))?.text.replace(/_x([\da-f]{4})_/gi, (_, code) =>
        String.fromCharCode(Number.parseInt(code, 16)),
      );
      return text ? { text, ...(font && fontOf(font, theme)) } : [];
    });
  }
  if (value === '') return [];
  if (type === 'b') return [{ text: isTrue(value) ? 'TRUE' : 'FALSE' }];
  const pattern = styles[Number(style)]?.format ?? PLAIN.format;
  const number = Number(value) + (/yy|dd|mmm/i.test(pattern) ? dayOffset : 0);
  return [
    {
      text:
        type === 'n' && Number.isFinite(number) && pattern !== PLAIN.format
          ? format(pattern, number, { throws: false }).trim() || value
          : value,
    },
  ];
}

/** From 1, or 0 for a cell that does not say. */
function columnOf({ attributes: { r = '' } }: XmlNode): number {
  return [...r.replace(/\d+$/, '')].reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0);
}

function inMarkup(texts: readonly string[], where: string): Found[] {
  return [...new Set(texts)]
    .filter((text) => mayHoldProse(text))
    .map((text) => ({ text, where, channel: 'property', hiding: 'markup', isApart: true }));
}
