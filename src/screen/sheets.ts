import { MAX_CHARACTERS } from '../schema/limits';
import type { Passage } from '../schema/passage';
import { unmask } from '../text/unmask';
import type { Pace } from './pace';
import type { Sheet } from './signal';

export interface Unmasked {
  sheets: Sheet[];
  /** Characters read, and characters given. */
  characters: number;
  total: number;
  unread: string[];
}

export async function toSheets(passages: readonly Passage[], pace: Pace): Promise<Unmasked> {
  const total = passages.reduce((sum, passage) => sum + passage.text.length, 0);
  const sheets: Sheet[] = [];
  const unread = new Set<string>();
  let offset = 0;
  for (const passage of passages) {
    if (offset >= MAX_CHARACTERS || !(await pace())) break;
    const text = passage.text.slice(0, MAX_CHARACTERS - offset);
    const { readings, complete } = unmask(text);
    if (!complete) unread.add('A passage held too many layers of encoding to decode them all.');
    for (const reading of readings) sheets.push({ passage, offset, reading });
    offset += text.length;
  }
  if (offset < total) {
    unread.add(`Only the first ${offset.toLocaleString('en')} of ${total.toLocaleString('en')} characters were read.`);
  }
  return { sheets, characters: offset, total, unread: [...unread] };
}
