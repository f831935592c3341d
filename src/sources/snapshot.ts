import type { Span } from '../schema/source';
import { type Edit, lineBreaksIn } from '../text/edits';
import { mayHoldProse } from '../text/prose';
import { rewrite, unchanged } from '../text/rewrite';
import { matchesOf, overlapping, sliceOf, spanOf } from '../text/spans';
import { between } from '../text/syntax/syntax';
import type { ParsedInput } from './parsed-input';
import { textSource } from './text';

// Only these words are taken for syntax, so that no text can go unread by posing as it.
const ROLE =
  /(?:alert|article|banner|blockquote|button|caption|cell|checkbox|code|columnheader|combobox|complementary|contentinfo|definition|dialog|emphasis|figure|form|generic|group|heading|iframe|image|img|link|list|listbox|listitem|main|menu|menubar|menuitem|navigation|option|paragraph|radio|region|row|rowgroup|rowheader|search|searchbox|separator|status|strong|superscript|tab|table|tablist|tabpanel|term|text|textbox|time|StaticText|RootWebArea)\b/;
const STATES =
  /(?: \[(?:ref=[a-z\d]{1,12}|cursor=pointer|level=\d|active|checked|disabled|expanded|pressed|selected)\])+/;
const SYNTAX = new RegExp(
  [
    String.raw`^ *(?:- '?|uid=[\d_]{1,12} )${ROLE.source}(?: "|(?:${STATES.source})?:?(?: "?)?)`,
    `"?${STATES.source}'?:?(?: "?)?`,
    String.raw`^ *- /url: \S*$`,
    '":?$',
  ].join('|'),
  'gm',
);

/** Whether a text holds a page as a browser agent's server describes it, one element on each line. */
export function isSnapshot(text: string): boolean {
  return /^ *(?:- .* \[ref=[a-z\d]+\]|uid=\d+_\d+ )/m.test(text.slice(0, 20_000));
}

/** The page's words are screened without the roles and references around them, and a cut leaves those standing. */
export function readSnapshot(text: string): ParsedInput {
  const isSyntax = (match: string): boolean =>
    !match.includes('/url: ') || !mayHoldProse(match.slice(match.indexOf(':') + 2));
  const syntax = matchesOf(SYNTAX, text)
    .filter(([match]) => isSyntax(match))
    .map(spanOf);
  const spaced = rewrite(unchanged(text), SYNTAX, (match) => (isSyntax(match) ? '\n' : match));
  const words = rewrite(spaced, /\n{2,}/g, () => '\n');
  const piecesOf = (span: Span): Span[] =>
    between(span, overlapping(syntax, span)).filter((piece) => sliceOf(text, piece).trim() !== '');
  return {
    text,
    source: textSource(words.text),
    editsFor: (cuts, { marker }) =>
      cuts.flatMap(({ span }) =>
        piecesOf(words.toSource(span)).map(
          (piece, index): Edit => ({
            ...piece,
            text: (index === 0 ? marker : '') + lineBreaksIn(sliceOf(text, piece)),
          }),
        ),
      ),
    locate({ span }) {
      const whole = words.toSource(span);
      return { offset: whole.start, span: whole, text: sliceOf(text, whole).slice(0, 600) };
    },
  };
}
