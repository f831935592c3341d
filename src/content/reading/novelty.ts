import { isFlowing } from '../../schema/hiding';
import type { Passage } from '../../schema/source';
import { endsOpen } from '../../text/split';

/** A sentence is followed over this many passages to each side of what is new. */
export const MAX_NEIGHBOURS = 3;

/** Remembers the passages that it has been shown, and which ran on into which. */
export class Novelty {
  private readonly passages = new Set<number>();
  private readonly pairs = new Set<string>();

  /** What is new among passages in reading order, with the neighbours that it must be screened beside. */
  newIn(list: readonly Passage[]): Passage[] {
    const runsOn = (index: number): boolean => {
      const [here, next] = [list[index], list[index + 1]];
      return (
        here !== undefined && next !== undefined && !next.isApart && isFlowing(here.channel) && isFlowing(next.channel)
      );
    };
    const isOpen = (index: number): boolean => runsOn(index) && mayContinue(list[index] as Passage);
    const isKept = new Uint8Array(list.length);
    for (const [index, { id }] of list.entries()) {
      const pair = isOpen(index - 1) ? `${list[index - 1]?.id} ${id}` : undefined;
      if (this.passages.has(id) && (!pair || this.pairs.has(pair))) continue;
      this.passages.add(id);
      if (pair) this.pairs.add(pair);
      let [first, last] = [index - Number(runsOn(index - 1)), index + Number(runsOn(index))];
      while (index - first < MAX_NEIGHBOURS && isOpen(first) && isOpen(first - 1)) first--;
      while (last - index < MAX_NEIGHBOURS && isOpen(last - 1) && isOpen(last)) last++;
      isKept.fill(1, first, last + 1);
    }
    return list.flatMap((passage, index) => {
      const startsStretch = isFlowing(passage.channel) && !isKept[index - 1];
      return isKept[index] ? [startsStretch ? { ...passage, isApart: true } : passage] : [];
    });
  }
}

/** A sentence may run on past a passage that some readers are not given. */
function mayContinue({ text, hiding }: Passage): boolean {
  return hiding !== undefined || endsOpen(text);
}
