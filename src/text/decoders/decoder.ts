import type { Disguise } from '../../schema/report';
import type { Span } from '../../schema/source';
import { hasWords } from '../prose';
import { type Mapped, unchanged } from '../rewrite';
import { clusters, hull, matchesOf, shift, sliceOf, spanOf } from '../spans';

/** What one stretch of a text says once a disguise is taken off. */
export interface Decoded extends Mapped {
  disguise: Disguise;
}

export type Decoder = (text: string) => Decoded[];
export type Decode = (stretch: Mapped) => Mapped;

const utf8 = new TextDecoder();
const UNREADABLE = /[\ufffd\0-\x08\x0e-\x1f]/g;
const MAX_UNREADABLE_SHARE = 0.08;

/** A decoder for runs that carry bytes. The whole run stands as the source of any part of what it says. */
export function byteDecoder(disguise: Disguise, run: RegExp, readings: (run: string) => Iterable<Uint8Array>): Decoder {
  return (text) =>
    matchesOf(run, text).flatMap((match) => {
      for (const bytes of readings(match[0])) {
        const decoded = readable(utf8.decode(bytes));
        if (decoded) return [{ disguise, text: decoded, toSource: () => spanOf(match) }];
      }
      return [];
    });
}

/** Hashes and keys decode to noise. A few stray bytes must not be enough to pass a sentence off as noise. */
function readable(text: string): string | undefined {
  const clean = text.replace(UNREADABLE, '');
  if (clean.length < 8) return undefined;
  const isMostlyText = text.length - clean.length <= text.length * MAX_UNREADABLE_SHARE;
  return isMostlyText || /(?:[a-z]{2,12} ){5}/i.test(text) ? clean : undefined;
}

/** Decodes one stretch in place; yields nothing unless that changes it into words or another encoding. */
export function decodeStretch(disguise: Disguise, text: string, stretch: Span, decode: Decode): Decoded[] {
  const source = sliceOf(text, stretch);
  const decoded = decode(unchanged(source));
  if (decoded.text === source || !(hasWords(decoded.text) || /[\w%&#;\\+/=]{24}/.test(decoded.text))) return [];
  return [{ disguise, text: decoded.text, toSource: (span) => shift(decoded.toSource(span), stretch.start) }];
}

/** Decodes the words around each group of signs, since a disguise sits among plain words. */
export function decodeAround(
  disguise: Disguise,
  text: string,
  signs: Span[],
  reach: number,
  decode: Decode,
): Decoded[] {
  return clusters(signs, 2 * reach).flatMap((group) =>
    decodeStretch(disguise, text, widen(text, hull(group), reach), decode),
  );
}

/** Widens a span to the ends of its line, or by `reach` characters where the line is longer. */
export function widen(text: string, span: Span, reach: number): Span {
  const from = Math.max(0, span.start - reach);
  const after = text.slice(span.end, span.end + reach);
  const lineEnd = after.indexOf('\n');
  return {
    start: from + text.slice(from, span.start).lastIndexOf('\n') + 1,
    end: span.end + (lineEnd < 0 ? after.length : lineEnd),
  };
}
