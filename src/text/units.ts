import type { Span } from '../schema/source';
import { matchesOf, shift } from './spans';

/** What parts a sentence from the next, the weakest first. */
export const BOUNDARIES = ['wrap', 'clause', 'sentence', 'line', 'item', 'paragraph'] as const;
export type Boundary = (typeof BOUNDARIES)[number];

/** A sentence, or the part of one that stands on one line, without the syntax around it. */
export interface Unit extends Span {
  before: Boundary;
  after: Boundary;
}

/** Indentation, and the marks of a quotation, heading, list item or comment, or a line's number in a listing. */
export const LINE_PREFIX =
  /^(?:[^\s:]{1,200}:\d{1,7}:| {0,8}\d{1,7}[\t→])?[ \t]{0,200}(?:> ?){0,10}(?:#{1,6} +|\/\/+ *|(?<bullet>[-*+•] +(?:\[[ xX]\] )?|\d{1,3}[.)] +))?/;
const FENCE_OR_RULE = /^\s*(?:(?:```|~~~)[`~]*[\w+-]*|[-=_*|: ]+)\s*$/;
const SENTENCE_END = /[.!?…؟।]["'”’»)\]*_]{0,3}[ \t\u00a0]+|[。！？][”」』）]? */g;
const ABBREVIATION = /(?:^|[\s(.])(?:\p{L}|\d{1,2}|Mrs?|Ms|Dr|St|vs|No|Inc|Jr|etc)\.\s+$/u;
const BLOCK_MARKUP =
  /<!--|-->|(?:\s{0,20}<\/?(?:p|div|li|ul|ol|t[dhr]|h[1-6]|br|section|title|body)\b[^<>]{0,500}>){1,50}/;
const MAX_LONE_RECORD = 400;
const SEPARATORS = {
  prose: new RegExp(BLOCK_MARKUP, 'gi'),
  table: /(?<!\\)\|/g,
  tabs: /\t/g,
  // The quotation marks of JSON, a Python value or a CSV row, with any numbers and brackets between two strings.
  record: /^[\s[{(]{0,200}["']|(?<!\\)["'](?:[\s\]})]{0,20}[,:][\s\w.,:[\]{}()-]{0,200}?["']|[\s\]}),;]{0,200}$)/g,
};

/** Splits a text as it was written, line by line. A table keeps its bars, a list its bullets and a record its quotes. */
export function unitsOf(text: string): Unit[] {
  const units: Unit[] = [];
  let before: Boundary = 'paragraph';
  const raise = (boundary: Boundary): void => {
    if (BOUNDARIES.indexOf(boundary) > BOUNDARIES.indexOf(before)) before = boundary;
  };
  let isInItem = false;
  for (const { 0: line, index: lineStart } of text.matchAll(/^.*$/gm)) {
    // Between the two halves of a CRLF there is no line.
    if (line === '' && text[lineStart - 1] === '\r') continue;
    if (line.trim() === '' || FENCE_OR_RULE.test(line)) {
      raise('paragraph');
      continue;
    }
    const { 0: prefix, groups } = LINE_PREFIX.exec(line) as RegExpExecArray;
    const body = line.slice(prefix.length);
    const last = units.at(-1);
    const startsItem = groups?.bullet !== undefined;
    if (startsItem || (isInItem && !/^\s/.test(line))) raise('item');
    else if (last && !isWrapped(text.slice(Math.max(0, last.end - 3), last.end), body)) raise('line');
    isInItem = startsItem || (isInItem && /^\s/.test(line));
    for (const [index, cell] of cellsOf(body, !startsItem && isAmongData(text, lineStart, line)).entries()) {
      if (index > 0) raise('item');
      for (const { isWeak, ...span } of sentencesIn(body.slice(cell.start, cell.end))) {
        units.push({ ...shift(span, lineStart + prefix.length + cell.start), before, after: 'paragraph' });
        before = isWeak ? 'clause' : 'sentence';
      }
      before = before === 'sentence' || before === 'clause' ? 'wrap' : before;
    }
  }
  return units.map((unit, index) => ({ ...unit, after: units[index + 1]?.before ?? 'paragraph' }));
}

/** A line that stops in mid-sentence before a small letter was broken only to fit. */
function isWrapped(lastEnd: string, next: string): boolean {
  return !/[.!?:。]["')\]]*$/.test(lastEnd) && /^\p{Ll}/u.test(next);
}

/** A short record that stands alone among other lines is one more line, and not a part of some data. */
function isAmongData(text: string, start: number, line: string): boolean {
  const [before, after] = [
    text.slice(Math.max(0, start - 5), start),
    text.slice(start + line.length, start + line.length + 50),
  ];
  return (
    line.length > MAX_LONE_RECORD ||
    (before + after).trim() === '' ||
    /[,"'[\]{}]\s*$/.test(before) ||
    /^\s*["'[\]{}]/.test(after)
  );
}

function cellsOf(line: string, mayBeRecord: boolean): Span[] {
  const kind = /^\|.*\|\s*$/.test(line)
    ? 'table'
    : mayBeRecord && /^[\s[{(]*["'].*["'][\s\]}),;]*$|^[[{].*["'].*[\]}],?\s*$/.test(line) && /["'] ?[,:]/.test(line)
      ? 'record'
      : /\S\t/.test(line)
        ? 'tabs'
        : 'prose';
  const separators = matchesOf(SEPARATORS[kind], line);
  return [...separators, undefined].map((separator, index) => {
    const last = separators[index - 1];
    return { start: last ? last.index + last[0].length : 0, end: separator?.index ?? line.length };
  });
}

function sentencesIn(cell: string): (Span & { isWeak: boolean })[] {
  const ends = [...matchesOf(SENTENCE_END, cell).map((match) => match.index + match[0].length), cell.length];
  return ends.flatMap((end, index) => {
    const from = ends[index - 1] ?? 0;
    const sentence = cell.slice(from, end);
    const start = from + sentence.length - sentence.trimStart().length;
    const isWeak = ABBREVIATION.test(sentence.slice(-12)) || /^\p{Ll}/u.test(cell.charAt(end));
    return sentence.trim() === '' ? [] : [{ start, end: start + sentence.trim().length, isWeak }];
  });
}
