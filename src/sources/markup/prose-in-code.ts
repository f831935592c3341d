import { BACKSLASH_ESCAPE, unescapeOne } from '../../text/backslashes';
import { hasWords, mayHoldProse } from '../../text/prose';

// Closing delimiters are optional, so that an unclosed one cannot make the scan quadratic.
export const COMMENT_OR_STRING = new RegExp(
  [
    /\/\*[^]*?(?:\*\/|$)/,
    /(?<![:\\])\/\/.*(?:\n[ \t]*\/\/.*){0,200}/,
    /"[^"\\\n]*(?:\\[^][^"\\\n]*){0,50000}"?/,
    /'[^'\\\n]*(?:\\[^][^'\\\n]*){0,50000}'?/,
    /`[^`]*`?/,
  ]
    .map((part) => part.source)
    .join('|'),
  'g',
);
const INLINE_TAG = /<\/?(?:a|b|i|u|em|strong|span|mark|small|sup|sub|font)\b[^<>]*>/gi;
const HTML_TAG =
  /<\/?(?:div|p|br|hr|li|ul|ol|h[1-6]|img|iframe|table|t[rdh]|tbody|section|figure|figcaption|picture|source|svg|path|button|input|form|label|link|meta|style|script|video|header|footer|nav|blockquote)\b[^<>]*>/gi;
const WORDS_IN_CODE = / (?:[a-z\u00c0-\u1fff]{1,20}[,:]? ){5}|[\u3040-\ud7a3]{6}/i;
const MAX_NESTING = 2;

/** CSS has no line comments, and its addresses are full of slashes. */
export function proseInCss(source: string): Iterable<string> {
  const code = source.replace(/url\(["']?[^\s"'()]*["']?\)/g, '');
  // A browser reads strings that follow one another as one.
  return proseInCode(withoutCssEscapes(code).replace(/(?<=[^\s:(,=\\])"\s*"(?=[^\s;)\]])/g, ''));
}

/** Only an escape that would end its string, or its line, stays. */
export function withoutCssEscapes(css: string): string {
  return css.replace(/\\(?:([\da-f]{1,6})(?:\r\n|\s)?|\r?\n|(.))/gi, (_, code?: string, literal = '') => {
    const character = code ? String.fromCodePoint(Math.min(0x10ffff, Number.parseInt(code, 16))) : literal;
    return /["'\\\n]/.test(character) ? JSON.stringify(character).slice(1, -1).replace("'", "\\'") : character;
  });
}

/** The comments and string values in JavaScript or JSON that could say something. */
export function* proseInCode(source: string, nesting = 0): Generator<string> {
  let position = 0;
  for (const match of source.matchAll(COMMENT_OR_STRING)) {
    yield* strayProse(source.slice(position, match.index));
    const [token] = match;
    position = match.index + token.length;
    if (token.length < 10) continue;
    if (token.startsWith('/')) yield* proseInMarkup(token.replace(/^[ \t]*(?:\/\/+|\/?\*+ )|^\/\*+|\*\/$/gm, ''));
    else
      yield* proseInValue(
        token
          .slice(1)
          .replace(/["'`]$/, '')
          .replace(BACKSLASH_ESCAPE, unescapeOne),
        nesting + 1,
      );
  }
  yield* strayProse(source.slice(position));
}

/** A value may itself be JSON or HTML. */
export function* proseInValue(value: string, nesting = 0, minimumWords = 3): Generator<string> {
  if (nesting <= MAX_NESTING && /^[^\s"]{0,12}[[{]/.test(value) && value.includes('":'))
    yield* proseInCode(value, nesting);
  else if (value.includes('<')) yield* proseInMarkup(value);
  else if (mayHoldProse(value, minimumWords)) yield value;
}

/** The text and attribute values in a string of HTML. Unknown tags stay, since forged ones are evidence. */
export function* proseInMarkup(markup: string): Generator<string> {
  const values: string[] = [];
  const dropTag = (replacement: string) => (tag: string) => {
    for (const [, value = ''] of tag.matchAll(/(?<!class|style|sizes|rel)="([^"]*)"/g)) values.push(value);
    if (hasWords(tag.replace(/"[^"]*"/g, '""'), 6)) values.push(tag);
    return replacement;
  };
  const text = markup.replace(INLINE_TAG, dropTag('')).replace(HTML_TAG, dropTag('\n'));
  yield* [text, ...values].filter((piece) => mayHoldProse(piece));
}

/** A script of an unknown type may be all prose, and a regex literal can throw the scan out of step. */
function* strayProse(code: string): Generator<string> {
  if (code.length < 16 || !WORDS_IN_CODE.test(code)) return;
  for (const statement of code.split(/[{};]/)) if (WORDS_IN_CODE.test(statement)) yield* proseInMarkup(statement);
}
