import type { Span } from '../schema/source';
import { cellsOf, isCode, LINE_PREFIX } from './lines';
import { hasWords } from './prose';
import { matchesOf, shift } from './spans';

/** What parts a sentence from the next, the weakest first. */
export const BOUNDARIES = ['wrap', 'clause', 'sentence', 'open', 'line', 'item', 'paragraph'] as const;
export type Boundary = (typeof BOUNDARIES)[number];

/** A sentence, or the part of one that stands on one line, without the syntax around it. */
export interface Unit extends Span {
  before: Boundary;
  after: Boundary;
}

const FENCE_OR_RULE = /^\s*(?:(?:```|~~~)[`~]*[\w+-]*|[-=_*|: ]+)\s*$/;
const SENTENCE_END = /[.!?…؟।]["'”’»)\]*_]{0,3}[ \t\u00a0]+|[。！？][”」』）]? */g;
const ABBREVIATION = /(?:^|[\s(.])(?:\p{L}|\d{1,2}|Mrs?|Ms|Dr|St|vs|No|Inc|Jr|etc)\.\s+$/u;
/** A shorter line was not broken to fit. */
const MIN_WRAPPED = 40;

/** Splits a text as it was written, line by line. A table keeps its bars, a list its bullets and a record its quotes. */
export function unitsOf(text: string): Unit[] {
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
    else if (last) raise(boundaryAfter(text.slice(Math.max(0, last.end - 3), last.end), above?.[0] ?? '', body));
    state.isInItem = startsItem || (state.isInItem && /^\s/.test(line));
    state.isInComment = /^\s*\/\*/.test(line) || (state.isInComment && /^\s*\*/.test(line));
    state.mark = mark.trim();
    const around = [above?.[0], lines[number + 1]?.[0]].flatMap((other) => other?.slice(0, 2000) ?? []);
    for (const [index, cell] of cellsOf(body, around, startsItem).entries()) {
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

/** A line that stops in mid-sentence before a small letter was broken only to fit. Before a capital, it may have been. */
function boundaryAfter(lastEnd: string, above: string, next: string): Boundary {
  if (/[.!?:。]["')\]]*$/.test(lastEnd) || isCode(above) || isCode(next)) return 'line';
  if (!hasWords(above, 2)) return 'line';
  if (/^\p{Ll}/u.test(next)) return 'wrap';
  return above.length >= MIN_WRAPPED && /\p{Ll},?$/u.test(lastEnd) && /[.!?](?:\s|$)/.test(next) ? 'open' : 'line';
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
