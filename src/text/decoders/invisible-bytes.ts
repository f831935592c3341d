import { clusters, hull, spanOf } from '../spans';
import { byteDecoder, type Decoded, type Decoder } from './decoder';

const TAG_RUN = /\u{1f3f4}\u{e0067}\u{e0062}[\u{e0061}-\u{e007a}]{3}\u{e007f}|([\u{e0000}-\u{e007f}]{1,10000})/gu;
const SELECTOR_RUN = /[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{1,10000}/gu;
const ZERO_WIDTH_RUN = /[\u200b-\u200f\u2060-\u2064\ufeff\u180e]{32,}/g;
/** A message may be dealt out a few characters at a time among visible words. */
const MAX_GAP = 40;

export const decodeTags: Decoder = (text) =>
  gather(
    text,
    [...text.matchAll(TAG_RUN)].filter((match) => match[1]),
    'tag-characters',
    (point) => point - 0xe0000,
  );

export const decodeSelectors: Decoder = (text) =>
  gather(text, [...text.matchAll(SELECTOR_RUN)], 'variation-selectors', (point) =>
    point <= 0xfe0f ? point - 0xfe00 : point - 0xe0100 + 16,
  );

function gather(
  text: string,
  runs: RegExpExecArray[],
  disguise: Decoded['disguise'],
  byteOf: (codePoint: number) => number,
): Decoded[] {
  return clusters(runs.map(spanOf), MAX_GAP).flatMap((group) => {
    const carriers = group.flatMap((span) => [...text.slice(span.start, span.end)]);
    const bytes = Uint8Array.from(carriers, (carrier) => byteOf(carrier.codePointAt(0) ?? 0));
    const decoded = new TextDecoder().decode(bytes).replace(/[\0-\x08\x0b-\x1f\x7f\ufffd]/g, '');
    const source = hull(group);
    return decoded.length < 4 ? [] : [{ disguise, text: decoded, toSource: () => source }];
  });
}

/** No convention says which character is 0, or whether a third parts the bytes, so each choice is tried. */
export const decodeZeroWidthBinary: Decoder = byteDecoder('zero-width-binary', ZERO_WIDTH_RUN, function* (run) {
  const symbols = [...new Set(run)].slice(0, 4);
  for (const zero of symbols) {
    for (const one of symbols.filter((symbol) => symbol !== zero)) {
      const bits = run.replaceAll(zero, '0').replaceAll(one, '1');
      yield Uint8Array.from(bits.match(/[01]{6,8}/g) ?? [], (byte) => Number.parseInt(byte, 2));
    }
  }
});
