import type { Span } from '../schema/source';
import { matchesOf } from './spans';

// The syntax of lines that no parser accepts, as in listings, diffs, logs and code. A cut leaves it standing.

/** Indentation, and the marks of a quotation, heading, list item or comment, a line's number in a listing, or a log's time. */
export const LINE_PREFIX =
  /^(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:\S{1,24}(?: +\[?(?:INFO|WARN|WARNING|ERROR|DEBUG)\b[\]:]?)?|[^\s:]{1,200}:\d{1,7}:| {0,8}\d{1,7}[\t→]|[+-](?=[\t/#*]| {2}))?[ \t]{0,200}(?<mark>(?:> ?){0,10}(?:#{1,6} +|\/\/+ *)?)(?<bullet>[-*+•] +(?:\[[ xX]\] )?|\d{1,3}[.)] +)?/;
/** What a search, a listing, a log or a diff puts before a line. */
export const LISTED =
  /^\s*(?:\[?\d{4}-\d\d-\d\d[T ]\d\d:\S+(?: +\[?(?:INFO|WARN|WARNING|ERROR|DEBUG)\b[\]:]?)?|(?:[^\s:]+[:-])?\d+[-:\t→])?[\s+-]*/;
const KEY = /^\s*(?:- )?[a-z_][\w.-]{0,40}(?::(?: +|$)| ?= ?)/;
const QUOTED_VALUES = /^[\s[{(]*["'].*["'][\s\]}),;]*$|^[[{].*["'].*[\]}],?\s*$/;
const MAX_LONE_RECORD = 400;

const SEPARATORS = {
  prose: new RegExp(
    [
      /<!--|-->|(?:\s{0,20}<\/?(?!(?:[abiu]|em|strong|span|code)\b)[\w:-]{1,40}(?: [\w:-]{1,40}="[^"<>]{0,60}"){0,20} ?\/?>){1,50}|(?<=\S)\t/,
      // The ends of a comment or a docstring, and a comment after code.
      /(?<![^\s{(])\/\*+|\*+\/(?![^\s})])|"""|'''|(?<=[;{}(),:] {1,20})(?:\/\/|#) |(?<= {2})(?:\/\/|#) /,
    ]
      .map((part) => part.source)
      .join('|'),
    'gi',
  ),
  table: /(?<!\\)\|/g,
  setting: new RegExp(`${KEY.source}["']?|["'][,;]?\\s*$`, 'g'),
  // The quotation marks of JSON or a Python value, with any numbers and brackets between two strings.
  record: /^[\s[{(]{0,200}["']|(?<!\\)["'](?:[\s\]})]{0,20}[,:][\s\w.,:[\]{}()-]{0,200}?["']|[\s\]}),;]{0,200}$)/g,
};

/** The stretches of a line between its syntax: cells, values, or the inside of a comment. `around` are the lines beside it. */
export function cellsOf(line: string, around: readonly string[], isListItem: boolean): Span[] {
  const separators = matchesOf(SEPARATORS[kindOf(line, around, isListItem)], line);
  return [...separators, undefined].map((separator, index) => {
    const last = separators[index - 1];
    return { start: last ? last.index + last[0].length : 0, end: separator?.index ?? line.length };
  });
}

/** One line that looks like data, among others that do not, is just a line. */
function kindOf(line: string, around: readonly string[], isListItem: boolean): keyof typeof SEPARATORS {
  if (/^\|.*\|\s*$/.test(line)) return 'table';
  if (KEY.test(line) && around.some((other) => KEY.test(other))) return 'setting';
  if (isListItem) return 'prose';
  const isAmongData =
    line.length > MAX_LONE_RECORD ||
    around.length === 0 ||
    around.some((other) => /^\s*["'[\]{}]|[,[{]\s*$/.test(other));
  if (isAmongData && QUOTED_VALUES.test(line) && /["'] ?[,:]/.test(line)) return 'record';
  return 'prose';
}

/** Whether a line is a statement or a setting, and no sentence. */
export function isCode(text: string): boolean {
  return /[;{}]\s*$|^\s*[\w.[\]]+ ?[-+]?= |\w\([^()]*\):?$|^(?:import|from|return|def|const|let|var) \S+(?: |$)/.test(
    text,
  );
}
