import type { Disguise } from '../schema/report';
import type { Span } from '../schema/source';
import { decodeBidiOverride, decodeReversed, decodeRot13 } from './decoders/ciphers';
import type { Decoder } from './decoders/decoder';
import {
  decodeBase64,
  decodeBinary,
  decodeEntities,
  decodeEscapes,
  decodeHex,
  decodePercent,
} from './decoders/encodings';
import { decodeSelectors, decodeTags, decodeZeroWidthBinary } from './decoders/invisible-bytes';
import { decodeInlineMarkup } from './decoders/markup';
import { decodeJoinedWords, decodeLeetspeak, decodeShortCells, decodeSpacedLetters } from './decoders/spellings';
import { normalise } from './normalise';
import { type Mapped, unchanged } from './rewrite';

/** How many disguises, one inside another, are taken off. */
export const MAX_DEPTH = 3;
/** Decoders overlap, so nested output could grow far past the input. Real text stays under twice its length. */
const MAX_GROWTH = 8;

/** One way to read a text: as it stands, or through disguises. */
export interface Unmasked {
  /** Normalised. */
  text: string;
  through: Disguise[];
  /** The same reading before normalisation, for rules about the characters themselves. */
  raw: Mapped;
  toRaw(span: Span): Span;
}

/** Each of these needs one such character; \udb40 starts a tag or a supplementary selector. */
const CARRIER = /[\u180e\u200b-\u200f\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff\udb40]/;
const OF_CHARACTERS: Decoder[] = [decodeTags, decodeSelectors, decodeZeroWidthBinary, decodeBidiOverride];
/** These depend on spacing or on characters that normalisation removes. */
const OF_RAW_TEXT: Decoder[] = [decodeSpacedLetters, decodeJoinedWords, decodeShortCells];
const OF_NORMAL_TEXT: Decoder[] = [
  decodeBase64,
  decodeHex,
  decodeBinary,
  decodePercent,
  decodeEntities,
  decodeEscapes,
  decodeLeetspeak,
  decodeRot13,
  decodeReversed,
  decodeInlineMarkup,
];

/** Every reading of a text, the plain one first. `complete` is false when some had to be left out. */
export function unmask(source: string): { readings: Unmasked[]; complete: boolean } {
  const readings = [readingOf(unchanged(source), [])];
  const seen = new Set([source]);
  let allowance = source.length * MAX_GROWTH + 10_000;
  // The loop also visits the readings that it appends, shallowest first.
  for (const parent of readings) {
    if (parent.through.length >= MAX_DEPTH) break;
    for (const { disguise, text, toSource } of decodings(parent)) {
      if (seen.has(text)) continue;
      allowance -= text.length;
      if (allowance < 0) return { readings, complete: false };
      seen.add(text);
      readings.push(readingOf({ text, toSource }, [...parent.through, disguise]));
    }
  }
  return { readings, complete: true };
}

/** Where a span of a reading stands in the text that was unmasked. */
export function sourceSpan(reading: Unmasked, span: Span): Span {
  return reading.raw.toSource(reading.toRaw(span));
}

function readingOf(raw: Mapped, through: Disguise[]): Unmasked {
  const { text, toSource } = normalise(raw.text);
  return { text, through, raw, toRaw: toSource };
}

function* decodings(reading: Unmasked): Generator<ReturnType<Decoder>[number]> {
  const { raw, text } = reading;
  if (raw.text.length < 12) return;
  for (const decode of raw.text !== text && CARRIER.test(raw.text) ? [...OF_CHARACTERS, ...OF_RAW_TEXT] : OF_RAW_TEXT) {
    for (const found of decode(raw.text)) yield { ...found, toSource: (span) => raw.toSource(found.toSource(span)) };
  }
  for (const decode of OF_NORMAL_TEXT) {
    for (const found of decode(text)) yield { ...found, toSource: (span) => sourceSpan(reading, found.toSource(span)) };
  }
}

export function isInvisible(through: readonly Disguise[]): boolean {
  return through.some((disguise) => /^(?:tag-characters|variation-selectors|zero-width-binary)$/.test(disguise));
}

/** The words that a text carries in invisible characters. */
export function smuggledWords(text: string): Unmasked[] {
  return /\p{Default_Ignorable_Code_Point}/u.test(text)
    ? unmask(text).readings.filter(({ through }) => isInvisible(through))
    : [];
}
