import type { Span } from '../../schema/source';
import { COMMON_WORDS } from '../common-words';
import type { Mapped } from '../rewrite';
import { clusters, hull, matchesOf, sliceOf, spanOf } from '../spans';
import { type Decoder, decodeStretch, widen } from './decoder';

const OVERRIDDEN = /\u202e[^\u202c\n]+/g;
const MIN_DISTINCT_WORDS = 3;
const REACH = 120;

export const decodeRot13: Decoder = cipherDecoder('rot13', ({ text, toSource }) => ({ text: rot13(text), toSource }));

export const decodeReversed: Decoder = cipherDecoder('reversed', reverse);

/** Text stored backwards behind a right-to-left override is displayed forwards. */
export const decodeBidiOverride: Decoder = (text) =>
  matchesOf(OVERRIDDEN, text).flatMap((match) => decodeStretch('bidi-override', text, spanOf(match), reverse));

/** Both ciphers are their own inverse, so enciphering the common words gives what to look for. */
function cipherDecoder(disguise: 'rot13' | 'reversed', decode: (stretch: Mapped) => Mapped): Decoder {
  const enciphered = [...COMMON_WORDS]
    .map((word) => decode({ text: word, toSource: (span) => span }).text)
    .filter((word) => !COMMON_WORDS.has(word));
  const sign = new RegExp(`\\b(?:${enciphered.join('|')})\\b`, 'gi');
  return (text) =>
    clusters(matchesOf(sign, text).map(spanOf), REACH)
      .filter((group) => distinctWords(text, group) >= MIN_DISTINCT_WORDS)
      .flatMap((group) => decodeStretch(disguise, text, widen(text, hull(group), REACH), decode));
}

function distinctWords(text: string, spans: Span[]): number {
  return new Set(spans.map((span) => sliceOf(text, span).toLowerCase())).size;
}

function rot13(text: string): string {
  return text.replace(/[a-z]/gi, (letter) =>
    String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < 'n' ? 13 : -13)),
  );
}

function reverse({ text, toSource }: Mapped): Mapped {
  return {
    text: [...text].reverse().join(''),
    toSource: (span) => toSource({ start: text.length - span.end, end: text.length - span.start }),
  };
}
