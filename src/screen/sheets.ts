import { MAX_CHARACTERS } from '../schema/limits';
import type { Passage } from '../schema/passage';
import { unchanged } from '../text/rewrite';
import { unmask } from '../text/unmask';
import type { Sheet } from './signal';
import type { Steps } from './steps';

export interface Unmasked {
  sheets: Sheet[];
  /** Characters read, and characters given. */
  characters: number;
  total: number;
  unread: string[];
}

export function* toSheets(passages: readonly Passage[]): Steps<Unmasked> {
  const total = passages.reduce((sum, passage) => sum + passage.text.length, 0);
  const sheets: Sheet[] = [];
  const unread = new Set<string>();
  let offset = 0;
  for (const passage of passages) {
    if (offset >= MAX_CHARACTERS || !(yield)) break;
    const text = passage.text.slice(0, MAX_CHARACTERS - offset);
    const { readings, complete } = unmaskOrPlain(text);
    if (!complete) unread.add('A passage could not be decoded in full.');
    for (const reading of readings) sheets.push({ passage, offset, reading });
    offset += text.length;
  }
  if (offset < total) {
    unread.add(`Only the first ${offset.toLocaleString('en')} of ${total.toLocaleString('en')} characters were read.`);
  }
  return { sheets, characters: offset, total, unread: [...unread] };
}

/** A run of millions of one character can overflow the regex engine's stack. */
function unmaskOrPlain(text: string): ReturnType<typeof unmask> {
  try {
    return unmask(text);
  } catch {
    const raw = unchanged(text);
    return { readings: [{ text, raw, through: [], toRaw: raw.toSource }], complete: false };
  }
}
