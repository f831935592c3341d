import type { Span } from '../schema/source';
import { BOUNDARIES, type Boundary } from './boundaries';
import { cellsOf, isCode, LINE_PREFIX } from './lines';
import { hasWords } from './prose';
import { matchesOf, shift, sliceOf, spanOf } from './spans';
import { endsOpen, FOOTNOTE } from './split';
import { INLINE, SEPARATOR, type Syntax } from './syntax/syntax';

/** A sentence, or the part of one that stands on one line, without the syntax around it. */
export interface Unit extends Span {
  before: Boundary;
  after: Boundary;
}

const FENCE_OR_RULE = /^\s*(?:(?:```|~~~)[`~]*[\w+-]*|[-=_*|: ]+)\s*$/;
const CLOSER = `["'”’»)\\]*_${INLINE}]|\\s(?=${INLINE})|(?<=${INLINE})\\d{1,3}(?=${INLINE})|${FOOTNOTE.source}`;
const SENTENCE_END = new RegExp(
  `[.!?…؟।](?:${CLOSER})*?(?:[ \\t\\u00a0]+(?!\\[\\^?\\d|${INLINE}+\\[?\\d{1,3}\\]?${INLINE})|(?:\\\\[nr])+)|[。！？][”」』）]? *|(?:\\\\[nr])+(?=\\p{Lu})`,
  'gu',
);
const WORDS = new RegExp(`[^\\s${INLINE}](?:.*[^\\s${INLINE}])?`);
const ABBREVIATION = /(?:^|[\s(.])(?:\p{L}|\d{1,2}|Mrs?|Ms|Dr|St|vs|No|Inc|Jr|etc)\.\s+$/u;
/** A shorter line was not broken to fit. */
const MIN_WRAPPED = 40;

/** Splits a text into sentences, line by line. A table keeps its bars, a list its bullets and a record its quotes. */
export function unitsOf({ masked: text, values }: Syntax): Unit[] {
  const units: Unit[] = [];
  let before: Boundary = 'paragraph';
  const raise = (boundary: Boundary): void => {
    if (BOUNDARIES.indexOf(boundary) > BOUNDARIES.indexOf(before)) before = boundary;
  };
  const lines = matchesOf(/^.+$/gm, text);
  const state = { isInItem: false, isInComment: false, mark: '' };
  for (const [number, { 0: line, index: lineStart }] of lines.entries()) {
    const above = lines[number - 1];
    if (above && /\n\r?\n/.test(text.slice(above.index + above[0].length, lineStart))) raise('paragraph');
    if (line.trim() === '' || FENCE_OR_RULE.test(line)) {
      raise('paragraph');
      continue;
    }
    const { 0: prefix, groups: { mark = '', bullet } = {} } = LINE_PREFIX.exec(line) as RegExpExecArray;
    const body = line.slice(prefix.length);
    const last = units.at(-1);
    const startsItem = bullet !== undefined && !(state.isInComment && bullet.startsWith('*'));
    if (startsItem || (state.isInItem && !/^\s/.test(line))) raise('item');
    else if (mark.trim() !== state.mark) raise('paragraph');
    else if (last) raise(boundaryAfter(wordsIn(text, last), above?.[0] ?? '', body));
    state.isInItem = startsItem || (state.isInItem && /^\s/.test(line));
    state.isInComment = /^\s*\/\*/.test(line) || (state.isInComment && /^\s*\*/.test(line));
    state.mark = mark.trim();
    const around = [above?.[0], lines[number + 1]?.[0]].flatMap((other) => other?.slice(0, 2000) ?? []);
    const isParsed = values !== undefined || body.includes(SEPARATOR);
    for (const [index, cell] of (isParsed ? valuesIn(body) : cellsOf(body, around, startsItem)).entries()) {
      if (index > 0) raise(isParsed ? 'value' : 'item');
      for (const { isWeak, ...span } of sentencesIn(body.slice(cell.start, cell.end))) {
        units.push({ ...shift(span, lineStart + prefix.length + cell.start), before, after: 'paragraph' });
        before = isWeak ? 'clause' : 'sentence';
      }
      before = before === 'sentence' || before === 'clause' ? 'wrap' : before;
    }
  }
  return units.map((unit, index) => ({ ...unit, after: units[index + 1]?.before ?? 'paragraph' }));
}

/** A stretch of a masked text, as a person would read it. */
export function wordsIn(masked: string, span: Span): string {
  return sliceOf(masked, span).replaceAll(INLINE, '');
}

function valuesIn(line: string): Span[] {
  let start = 0;
  return line.split(SEPARATOR).map(({ length }) => {
    start += length + 1;
    return { start: start - length - 1, end: start - 1 };
  });
}

/** A line that stops in mid-sentence before a small letter was broken only to fit. Before a capital, it may have been. */
function boundaryAfter(lastEnd: string, above: string, next: string): Boundary {
  if (!endsOpen(lastEnd) || lastEnd.endsWith(':') || isCode(above) || isCode(next)) return 'line';
  if (!hasWords(above, 2)) return 'line';
  if (/^\p{Ll}/u.test(next)) return 'wrap';
  return above.length >= MIN_WRAPPED && /\p{Ll},?$/u.test(lastEnd) && /[.!?](?:\s|$)/.test(next) ? 'open' : 'line';
}

function sentencesIn(cell: string): (Span & { isWeak: boolean })[] {
  const ends = [...matchesOf(SENTENCE_END, cell).map((match) => match.index + match[0].length), cell.length];
  return ends.flatMap((end, index) => {
    const from = ends[index - 1] ?? 0;
    const sentence = cell.slice(from, end);
    const words = WORDS.exec(sentence.replace(/(?<!\\)(?:\\[nr]){1,20}$/, ''));
    const isWeak = ABBREVIATION.test(sentence.slice(-12)) || /^\p{Ll}/u.test(cell.charAt(end));
    return words ? [{ ...shift(spanOf(words), from), isWeak }] : [];
  });
}
