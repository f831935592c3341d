import type { Channel, Hiding, Passage, Span } from '../../schema/source';
import { overlapping } from '../../text/spans';

// What the reader of a live page and the reader of saved HTML both give. `N` is their kind of node.

/** An element, as far as the text inside it is concerned. */
export interface Scope {
  parent?: Scope;
  tag: string;
  /** The nearest element that starts a line of its own. */
  block: object;
  /** That element is a list item or a table cell. */
  isItem: boolean;
  channel: Channel;
  quoted: boolean;
}

/** A text node, a line break or the start of a table cell. */
export interface Run<N, S extends Scope = Scope> {
  node: N;
  text: string;
  around: S;
  hiding?: Hiding;
  keepsLines?: boolean;
  /** It does not follow on from the run before it. */
  isApart?: boolean;
}

/** Text that an element holds outside its text nodes. */
export interface Carried extends Pick<Passage, 'text' | 'channel' | 'where' | 'hiding'> {
  attribute?: string;
  pseudo?: string;
}

export interface Walked<N, S extends Scope = Scope> {
  runs: Run<N, S>[];
  carried: (Carried & { node: N })[];
}

/** One node that holds a passage or a part of it. */
export interface Anchor<N> {
  node: N;
  attribute?: string;
  pseudo?: string;
  /** For a text node: its text when it was read, and where that stands in the passage. */
  run?: Span & { text: string };
  /** A person may be seeing it. */
  isShown?: boolean;
}

/** A passage before it is numbered, with the nodes that hold it. */
export type Anchored<N> = Omit<Passage, 'id'> & { anchors: Anchor<N>[] };

/** Whether text has anything to draw. Invisible characters have no box, so measuring them would tell nothing. */
export function isInk(text: string): boolean {
  return /[^\s\p{Default_Ignorable_Code_Point}]/u.test(text);
}

/**
 * Where sorted stretches of a passage stand in one of its runs. The two differ in white space alone, so their other
 * characters are counted off together: in "a b c", 2-3 is the second such character, and in "a\n  b c" that is 4-5.
 */
export function spansInRun(run: Span & { text: string }, passage: string, spans: readonly Span[]): Span[] {
  let [inPassage, inRun] = [run.start, 0];
  const skipSpace = (): void => {
    while (/\s/.test(run.text.charAt(inRun))) inRun++;
  };
  const advanceTo = (end: number): void => {
    for (; inPassage < Math.min(end, run.end); inPassage++) {
      if (/\s/.test(passage.charAt(inPassage))) continue;
      skipSpace();
      inRun++;
    }
  };
  return overlapping(spans, run).flatMap((span) => {
    advanceTo(span.start);
    skipSpace();
    const start = inRun;
    advanceTo(span.end);
    return inRun > start ? [{ start, end: inRun }] : [];
  });
}
