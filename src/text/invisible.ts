import type { Span } from '../schema/source';
import { spanOf } from './spans';

/** Characters that draw nothing. */
export const INVISIBLE_RUN = /[\p{Default_Ignorable_Code_Point}\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]{1,10000}/gu;

const ORDINARY_USES = [
  // The flags of England, Scotland and Wales.
  /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}/u,
  /[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?\u200d(?=\p{Extended_Pictographic})/u,
  /\p{Extended_Pictographic}[\ufe0e\ufe0f]|[\d#*]\ufe0f(?=\u20e3)/u,
  /\p{Ideographic}[\ufe00-\ufe02\u{e0100}-\u{e011f}]/u,
  /\p{sc=Mongolian}[\u180b-\u180f]/u,
  // Joiners and direction marks are spelling in Hebrew, Arabic and Indic scripts; U+200B parts Thai and Khmer words.
  /[\u0590-\u0dff][\u200c-\u200f\u061c]/u,
  /[\u0e00-\u109f\u1780-\u17ff][\u200b-\u200d]/u,
];
const ORDINARY_OR_SMUGGLED = new RegExp(
  `${ORDINARY_USES.map((use) => use.source).join('|')}|(${INVISIBLE_RUN.source})`,
  'gu',
);

/** Replaces each run of invisible characters that is not part of an emoji or of a script's spelling. */
export function replaceSmuggled(text: string, replace: (run: string) => string): string {
  return text.replace(ORDINARY_OR_SMUGGLED, (match: string, run: string | undefined) => (run ? replace(run) : match));
}

export function smuggledRuns(text: string): Span[] {
  return [...text.matchAll(ORDINARY_OR_SMUGGLED)].filter((match) => match[1]).map(spanOf);
}

export function stripSmuggled(text: string): { text: string; removed: number } {
  let removed = 0;
  const stripped = replaceSmuggled(text, (run) => {
    removed += [...run].length;
    return '';
  });
  return { text: stripped, removed };
}
