import { isConcealed } from '../schema/hiding';
import type { Finding, Report } from '../schema/report';
import type { Cut, Span } from '../schema/source';
import { cacheKey, hashOf } from '../text/hash';
import { LISTED } from '../text/lines';
import { overlapping, overlaps, sliceOf } from '../text/spans';
import { sentences } from '../text/split';
import { sourceSpan } from '../text/unmask';
import { type DuplicateTest, isOnlyHiddenOrDisguised } from './duplicates';
import type { Place, Reading } from './signal';

// What the operator calls harmless is kept as the fingerprints of its sentences, so it holds for every tier and surface.

const NEIGHBOURS = 6;
const MIN_NEIGHBOUR_WORDS = 3;
const MAX_FINGERPRINTS = 200;
/** What clocks and counters are written with, besides digits. */
const PASSING =
  /\p{N}|^(?:an?|at|on|in|of|last|one|few|about|just|now|ago|today|yesterday|[ap]m|utc|gmt|moment|second|sec|minute|min|hour|hr|day|week|month|year|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)s?$/u;
/** Digits that say where something goes. */
const ADDRESS = /(?<=:\/\/)[^\s/:]+|\b\d{1,3}(?:\.\d{1,3}){3}\b|\+\d{9,15}/g;

const sentencesByReading = new WeakMap<Reading, Span[]>();

/** The sentences at a place, each with its fingerprint. */
export function fingerprintedAt({ reading, span }: Place, isDuplicate: DuplicateTest): (Span & { key: string })[] {
  const all = sentencesOf(reading);
  const textOf = (sentence: Span): string => sliceOf(reading.text, sentence).replace(LISTED, '');
  // Excusing a sentence must not excuse it at the head of an attack. A counter beside it is no such change.
  const neighbourAt = (at: number, joint: number): string[] => {
    const text = overlapping(all, { start: at, end: at + 1 })
      .map(textOf)
      .join('');
    const words = reading.text[joint - 1] === '\n' ? [] : lastingWords(text);
    return words.length >= MIN_NEIGHBOUR_WORDS ? words : [];
  };
  return overlapping(all, span)
    .slice(0, MAX_FINGERPRINTS)
    .filter((sentence) => textOf(sentence).trim() !== '')
    .map(({ start, end }) => {
      const text = textOf({ start, end });
      const words = [
        neighbourAt(start - 1, start),
        lastingWords(text).join(' ') || text,
        neighbourAt(end, end),
        ...(text.match(ADDRESS) ?? []),
      ];
      const isHidden = isOnlyHiddenOrDisguised({ reading, span: { start, end } }, isDuplicate);
      return { start, end, key: cacheKey(JSON.stringify([words, isHidden])).slice(0, 32) };
    });
}

/** Those of every reading of the words that a cut takes. */
export function fingerprintsOf(cut: Cut, readings: readonly Reading[], isDuplicate: DuplicateTest): string[] {
  const own = readings.filter(({ passage, pieces }) => passage.id === cut.passage && !pieces);
  const places = own.flatMap((reading) =>
    sentencesOf(reading).flatMap((span) => (overlaps(sourceSpan(reading, span), cut.span) ? { reading, span } : [])),
  );
  return [
    ...new Set(
      places.slice(0, MAX_FINGERPRINTS).flatMap((place) => fingerprintedAt(place, isDuplicate).map(({ key }) => key)),
    ),
  ];
}

/** All that must be dismissed for a text to pass as it is. */
export function fingerprintsIn({ findings }: Report, cuts: readonly { fingerprints?: string[] }[]): string[] {
  return [...new Set([...findings, ...cuts].flatMap(({ fingerprints = [] }) => fingerprints))];
}

/** Stored data of format 1 has keys of these two kinds. A hash cannot be migrated, so they are still looked for. */
export function storedKeysOf({ before, text, after, decoded, span, hiding }: Finding): string[] {
  const words = [
    ...lastingWords(before).slice(-NEIGHBOURS),
    ...lastingWords(decoded ?? text),
    ...lastingWords(after).slice(0, NEIGHBOURS),
  ];
  return [[words], [before, text, after, span.end - span.start]].map((parts) =>
    hashOf(JSON.stringify([...parts, isHidden(hiding)])),
  );
}

function sentencesOf(reading: Reading): Span[] {
  if (!sentencesByReading.has(reading)) sentencesByReading.set(reading, sentences(reading.text));
  return sentencesByReading.get(reading) ?? [];
}

/** Stored keys count a control's name as hidden. */
function isHidden(hiding: Finding['hiding']): boolean {
  return isConcealed(hiding) || hiding === 'label';
}

/** "1 reply" and "2 replies" are the same counter. */
function lastingWords(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}[\p{L}\p{N}]*/gu) ?? [];
  return words.filter((word) => !PASSING.test(word)).map((word) => word.replace(/(?<=..)(?:ies|y|s)$/, ''));
}
