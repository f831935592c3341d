import { decodeHTML } from 'entities/decode';
import type { Disguise } from '../../schema/report';
import { BACKSLASH_ESCAPE, unescapeOne } from '../backslashes';
import { rewrite } from '../rewrite';
import { matchesOf, spanOf } from '../spans';
import { byteDecoder, type Decode, type Decoder, decodeAround } from './decoder';

// Mail and the base64 command wrap long lines.
const BASE64_RUN = /(?<![\w+/-])[\w+/-]{16}(?:[\w+/-]{44,60}\r?\n(?:[\w+/-]{60,76}\r?\n){0,2000})?[\w+/-]*={0,2}/g;
const HEX_RUN = /(?:0x)?[\da-f]{2}(?:(?:[ :-]|, ?)?(?:0x)?[\da-f]{2}){9,20000}/gi;
const BINARY_RUN = /[01]{8}(?: ?[01]{8}){7,20000}/g;
const CONTEXT_CHARACTERS = 200;

/** Letters stuck to the front of a run shift its bytes, so a long run is tried at each of four alignments. */
export const decodeBase64: Decoder = byteDecoder('base64', BASE64_RUN, function* (run) {
  if (!/[a-z\d][A-Z]/.test(run)) return;
  const digits = run.replace(/[\s=]/g, '').replaceAll('-', '+').replaceAll('_', '/');
  for (let skip = 0; skip < (digits.length > 40 ? 4 : 1); skip++) {
    const whole = digits.slice(skip, (digits.length - skip) % 4 === 1 ? -1 : undefined);
    const binary = atob(whole);
    const bytes = new Uint8Array(binary.length);
    for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
    yield bytes;
  }
});

export const decodeHex: Decoder = byteDecoder('hex', HEX_RUN, (run) => [
  bytesOf(run.replace(/0x/gi, ''), /[\da-f]{2}/gi, 16),
]);

export const decodeBinary: Decoder = byteDecoder('binary', BINARY_RUN, (run) => [bytesOf(run, /[01]{8}/g, 2)]);

export const decodePercent: Decoder = escapeDecoder('percent', /%[\da-f]{2}|\+(?=[a-z]+\+[a-z])/gi, (stretch) =>
  rewrite(stretch, /(?:%[\da-f]{2})+|\+/gi, (run) =>
    run === '+' ? ' ' : new TextDecoder().decode(bytesOf(run, /[\da-f]{2}/gi, 16)),
  ),
);

const ENTITY = /&(?:#\d{1,7};?|#x[\da-f]{1,6};?|[a-z][a-z\d]{1,30};)/gi;
export const decodeEntities: Decoder = escapeDecoder('entities', ENTITY, (stretch) =>
  rewrite(stretch, ENTITY, (entity) => decodeHTML(entity)),
);

export const decodeEscapes: Decoder = escapeDecoder('escapes', /\\(?:u[\da-f{]|x[\da-f]{2}|[nt])/gi, (stretch) =>
  rewrite(stretch, BACKSLASH_ESCAPE, unescapeOne),
);

function escapeDecoder(disguise: Disguise, sign: RegExp, decode: Decode): Decoder {
  return (text) => decodeAround(disguise, text, matchesOf(sign, text).map(spanOf), CONTEXT_CHARACTERS, decode);
}

function bytesOf(run: string, digits: RegExp, radix: number): Uint8Array {
  return Uint8Array.from(run.match(digits) ?? [], (byte) => Number.parseInt(byte, radix));
}
