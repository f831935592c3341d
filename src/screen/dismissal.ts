import { isConcealed } from '../schema/hiding';
import type { Finding } from '../schema/report';
import { hashOf } from '../text/hash';

const NEIGHBOURS = 6;
/** What clocks and counters are written with, besides digits. */
const PASSING =
  /\p{N}|^(?:an?|at|on|in|of|last|one|few|about|just|now|ago|today|yesterday|[ap]m|utc|gmt|moment|second|sec|minute|min|hour|hr|day|week|month|year|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)s?$/u;

/**
 * The same words with the same neighbours, numbers and dates aside: excusing a phrase in one place must not excuse it
 * in an attack.
 */
export function dismissalKey({ before, text, after, decoded, hiding }: Finding): string {
  const words = [
    ...lastingWords(before).slice(-NEIGHBOURS),
    ...lastingWords(decoded ?? text),
    ...lastingWords(after).slice(0, NEIGHBOURS),
  ];
  return hashOf(JSON.stringify([words, isHidden(hiding)]));
}

/** Some stored dismissals have this key. A hash cannot be migrated, so it is still looked for. */
export function exactDismissalKey({ before, text, after, span, hiding }: Finding): string {
  return hashOf(JSON.stringify([before, text, after, span.end - span.start, isHidden(hiding)]));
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
