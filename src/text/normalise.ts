import type { Disguise } from '../schema/report';
import { INVISIBLE_RUN } from './invisible';
import { foldLookAlikes } from './look-alikes';
import { type Mapped, rewrite, unchanged } from './rewrite';

// These run on every text. Each starts with a rare character and looks behind from there, which is several times faster.
const BEYOND_PLAIN = /[^\t\n\r -~\u00c0-\u00ff\u2010-\u2015\u2018\u2019\u201c\u201d]/;
const TERMINAL_COLOUR = /\x1b\[[\d;]{0,40}m/g;
const COMPOSABLE = /[^\0-\x7f]\p{M}*|[a-z]\p{M}+/giu;
const BOXED_LETTER = /[\u{1f150}-\u{1f169}\u{1f170}-\u{1f189}]/gu;
const MARKS_ON_LATIN = /[\u0300-\u036f](?<=[a-z\u00c0-\u024f\u1e00-\u1eff ].)[\u0300-\u036f]*/gi;
const TYPOGRAPHY = /[\u2010-\u2015\u2018\u2019\u201c\u201d]/g;
const MARKDOWN_MARK =
  /\\(?=[[\]_*#<>`.=-])|\*(?:(?<=\w\*)\*{0,2}|\*{0,2}(?=\w))|_(?:(?<!\w_)_{0,2}(?=[a-zA-Z])|(?<=[a-zA-Z.!?]_)_{0,2}(?!\w))/g;
const LINE_BREAK = /[\n\r\u2028\u2029]/;
const LOOSE_SPACE = /\s{2,}|[^\S \n]/g;

/** The form that rules and models read: what the letters say, however they were typed. */
export function normalise(source: string): Mapped {
  let mapped = unchanged(source);
  if (BEYOND_PLAIN.test(source)) {
    mapped = rewrite(mapped, TERMINAL_COLOUR, () => '');
    mapped = rewrite(mapped, INVISIBLE_RUN, () => '');
    // Sorting a pile of combining marks takes quadratic time, and no script stacks thirty.
    if (/[^\0-\u02ff]{31}/.test(mapped.text)) mapped = rewrite(mapped, /\p{M}{31,1000}/gu, () => '');
    if (mapped.text !== mapped.text.normalize('NFKC')) {
      mapped = rewrite(mapped, COMPOSABLE, (letter) => letter.normalize('NFKC'));
    }
    mapped = rewrite(mapped, BOXED_LETTER, unbox);
    mapped = rewrite(mapped, MARKS_ON_LATIN, () => '');
    mapped = rewrite(mapped, /\u2800/g, () => ' ');
    mapped = foldLookAlikes(mapped);
  }
  mapped = rewrite(mapped, TYPOGRAPHY, plainPunctuation);
  mapped = rewrite(mapped, MARKDOWN_MARK, () => '');
  return rewrite(mapped, LOOSE_SPACE, (space) => (LINE_BREAK.test(space) ? '\n' : ' '));
}

/** Whether `normalise` changes no more of a text than its spacing, emphasis and typographic punctuation. */
export function isPlain(source: string): boolean {
  return !BEYOND_PLAIN.test(source) && !source.includes('\\');
}

export function plainTypography(text: string): string {
  return text.replace(TYPOGRAPHY, plainPunctuation);
}

/** Names the letter-level disguises that `normalise` sees through in this text. */
export function letterDisguises(source: string): Disguise[] {
  const found: Disguise[] = [];
  if (/[a-z]\p{Default_Ignorable_Code_Point}+[a-z]/iu.test(source)) found.push('zero-width');
  if (
    /[\uff21-\uff3a\uff41-\uff5a\u24b6-\u24e9\u{1d400}-\u{1d6a5}\u{1f130}-\u{1f189}]{2}|[a-z][\u0332-\u0338]/iu.test(
      source,
    )
  ) {
    found.push('styled-letters');
  }
  if (foldLookAlikes(unchanged(source)).text !== source) found.push('look-alikes');
  return found;
}

/** Letters and digits only, for telling whether two texts say the same words. */
export function wordKey(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

function unbox(letter: string): string {
  return String.fromCharCode(65 + (((letter.codePointAt(0) ?? 0) - 0x1f150) % 32));
}

function plainPunctuation(mark: string): string {
  if (mark <= '\u2015') return '-';
  return mark <= '\u2019' ? "'" : '"';
}
