import { RE2JS } from 're2js';
import type { Span } from '../schema/source';
import { spanOf } from '../text/spans';
import { type Need, needOf, type TextIndex } from './prefilter';

/** Given an index of the text, a finder can often say no without reading it. */
export type Finder = (text: string, index?: TextIndex) => Span[];
export type RegexEngine = (source: string, ignoreCase: boolean) => Finder;

/** More orders than fit in one stretch of text. */
const MAX_MATCHES = 128;
/** RE2's time is the text's length times the program's. The largest public rule compiles to about 8,000. */
const MAX_PROGRAM_SIZE = 50_000;

/** Python's shorthand classes know every script, and RE2's only ASCII. */
const UNICODE_CLASSES: Record<string, string> = { w: '\\p{L}\\p{N}_', d: '\\p{Nd}', s: '\\s\\p{Z}' };

export function literalFinder(literal: string, ignoreCase: boolean): Finder {
  return nativeEngine(literal === '' ? '\\S' : literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), ignoreCase);
}

/** Fast, but it can backtrack without end: only for the built-in rules, whose every repeat is bounded. */
export const nativeEngine: RegexEngine = (source, ignoreCase) => {
  const translated = source.replace(/\\U([\da-f]{8})|\\./gi, (sequence, code?: string) =>
    code && sequence[1] === 'U' ? `\\u{${code}}` : sequence,
  );
  const regex = new RegExp(translated, `g${ignoreCase ? 'i' : ''}${translated === source ? '' : 'u'}`);
  return prefiltered(translated, (text) => {
    const spans: Span[] = [];
    regex.lastIndex = 0;
    for (let match = regex.exec(text); match && spans.length < MAX_MATCHES; match = regex.exec(text)) {
      spans.push(spanOf(match));
    }
    return spans;
  });
};

/** Takes Python's syntax and runs in time linear in the text. */
export const linearEngine: RegexEngine = (source, ignoreCase) => {
  const translated = fromPython(withWideBoundaries(source));
  const regex = RE2JS.compile(translated, ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
  if (regex.programSize() > MAX_PROGRAM_SIZE) throw new Error('it is too large');
  return prefiltered(translated, (text) => {
    // `test` is about ten times faster than `find`, and nearly every text fails it.
    if (!regex.test(text)) return [];
    const spans: Span[] = [];
    for (const matcher = regex.matcher(text); spans.length < MAX_MATCHES && matcher.find(); ) {
      spans.push({ start: matcher.start(), end: matcher.end() });
    }
    return spans;
  });
};

/** What a finder gives when the index alone says no. */
export const LACKS_WORDS: Span[] = [];

function prefiltered(source: string, find: Finder): Finder {
  let need: Need | undefined;
  return (text, index) => {
    need ??= needOf(source);
    return index?.meets(need) === false ? LACKS_WORDS : find(text);
  };
}

function fromPython(source: string): string {
  let inClass = false;
  return source.replace(
    /\\u[\da-fA-F]{4}|\\U[\da-fA-F]{8}|\\.|\[\^?\]?|\]|\(\?<?[=!]|\(\?P=|\{,(?=\d+\})/gu,
    (token) => {
      const letter = token.charAt(1);
      if (token === ']') inClass = false;
      else if (token.startsWith('[')) inClass = !(inClass && token.endsWith(']'));
      else if (token === '{,') return inClass ? token : '{0,';
      else if (token.startsWith('(')) {
        if (!inClass) throw new Error('lookarounds and backreferences cannot be matched in bounded time');
      } else if (token.length >= 6) return `\\x{${token.slice(2)}}`;
      else if (/[1-9]/.test(letter) && !inClass) throw new Error('backreferences cannot be matched in bounded time');
      else if (letter === 'Z') return '\\z';
      else if (letter > '\x7f') return token.slice(1);
      else return unicodeClass(letter, inClass) ?? token;
      return token;
    },
  );
}

function unicodeClass(letter: string, inClass: boolean): string | undefined {
  const members = UNICODE_CLASSES[letter.toLowerCase()];
  const negated = letter !== letter.toLowerCase();
  if (!members || (inClass && negated)) return undefined;
  return inClass ? members : `[${negated ? '^' : ''}${members}]`;
}

/** RE2's `\b` knows only ASCII letters, so beside any other it becomes "no letter here". */
function withWideBoundaries(source: string): string {
  return source
    .replace(/(?<!\\)\\b(?=(?:\((?:\?:)?)?(?![a-zA-Z])\p{L})/gu, '(?:^|\\W)')
    .replace(/(?<=\p{L}(?<![a-zA-Z])\)?)\\b/gu, '(?:$|\\W)');
}
