import { overlaps } from '../../text/spans';
import { sentences } from '../../text/split';
import { type Place, type Reading, textAt } from '../signal';

/** A chunk is not halved below this: a model that cannot read so little has another fault. */
const LEAST_CHARACTERS = 200;

/** Deals out places in chunks that each fit one call to a model, as far as its speed is known. */
export class Chunks {
  private readonly pending: Place[];

  constructor(
    places: readonly Place[],
    private maxCharacters: number,
    private readonly shareOf: (text: string) => number,
  ) {
    this.pending = places.filter((place) => textAt(place).trim() !== '').reverse();
  }

  get isEmpty(): boolean {
    return this.pending.length === 0;
  }

  take(): Place[] {
    const chunk: Place[] = [];
    let room = 1;
    for (let place = this.pending.pop(); place; place = this.pending.pop()) {
      const share = this.fill(textAt(place).slice(0, this.maxCharacters + 1), chunk.length > 0);
      if (share > room) {
        const [head, rest] = chunk.length > 0 ? [undefined, place] : this.cut(place);
        this.pending.push(rest);
        return head ? [head] : chunk;
      }
      chunk.push(place);
      room -= share;
    }
    return chunk;
  }

  /** Takes a chunk back, to be dealt again at half its size. False when it is too small for that. */
  shrink(chunk: readonly Place[]): boolean {
    const { length } = chunkText(chunk);
    if (length <= LEAST_CHARACTERS) return false;
    this.maxCharacters = Math.ceil(length / 2);
    this.pending.push(...chunk.toReversed());
    return true;
  }

  private fill(text: string, needsLineBreak = false): number {
    return Math.max((text.length + Number(needsLineBreak)) / this.maxCharacters, this.shareOf(text));
  }

  /** At the last end of a sentence that fits, so that an order is seldom parted from its goal. */
  private cut(place: Place): [Place, Place] {
    let text = textAt(place).slice(0, this.maxCharacters);
    while (text.length > 1 && this.fill(text) > 1) text = text.slice(0, Math.floor(text.length * 0.9));
    const sentenceEnd = sentences(text).at(-1)?.start ?? 0;
    const length = sentenceEnd > text.length / 3 ? sentenceEnd : text.replace(/(?<=.)[\ud800-\udbff]$/s, '').length;
    const { reading, span } = place;
    const at = span.start + length;
    return [
      { reading, span: { start: span.start, end: at } },
      { reading, span: { start: at, end: span.end } },
    ];
  }
}

export function chunkText(chunk: readonly Place[]): string {
  return chunk.map(textAt).join('\n');
}

export function wholeOf(reading: Reading): Place {
  return { reading, span: { start: 0, end: reading.text.length } };
}

export function touches(a: Place, b: Place): boolean {
  return a.reading === b.reading && overlaps(a.span, b.span);
}
