import type { Gap } from '../schema/gaps';
import { MAX_CHARACTERS } from '../schema/limits';
import type { Source } from '../schema/source';
import { unchanged } from '../text/rewrite';
import type { Pausable } from '../text/time-slicer';
import { unmask } from '../text/unmask';
import { joinsOf } from './joins';
import type { Join, Placed, Reading } from './signal';

export interface Readings {
  readings: Reading[];
  /** Characters read, and characters given. */
  characters: number;
  total: number;
  gaps: Gap[];
}

/** Every way to read each passage, and then each sentence that runs through several. */
export function* toReadings({ passages, origin = 'outside' }: Source): Pausable<Readings> {
  const total = passages.reduce((sum, passage) => sum + passage.text.length, 0);
  const readings: Reading[] = [];
  const placed: Placed[] = [];
  let isDecoded = true;
  const read = (text: string, of: Placed | Join): void => {
    const unmasked = unmaskOrPlain(text);
    isDecoded &&= unmasked.complete;
    for (const reading of unmasked.readings) readings.push({ ...reading, ...of });
  };

  let offset = 0;
  for (const passage of passages) {
    if (offset >= MAX_CHARACTERS || !(yield)) break;
    const text = passage.text.slice(0, MAX_CHARACTERS - offset);
    const here = {
      passage,
      origin: passage.origin ?? origin,
      index: placed.length,
      offset,
      section: (placed.at(-1)?.section ?? 0) + Number(passage.isApart ?? 0),
    };
    placed.push(here);
    read(text, here);
    offset += text.length;
  }
  for (const join of joinsOf(placed)) {
    if (yield) read(join.passage.text, join);
    else isDecoded = false;
  }

  const gaps: Gap[] = isDecoded ? [] : [{ code: 'undecodable' }];
  if (offset < total) gaps.push({ code: 'too-long', read: offset, total });
  return { readings, characters: offset, total, gaps };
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
