import type { Hiding, Passage } from '../../schema/source';
import { runAtOnce } from '../../text/time-slicer';
import { toPassages } from '../markup/passages';
import type { Anchor, Anchored, Run, Scope } from '../markup/runs';

type Paragraph = Scope & { where: string };

/** How a run is drawn: after a list's label, or struck through. */
interface Marks {
  label?: string;
  isStruck?: boolean;
}

/** Gathers runs of text into passages as the readers of markup do, so that a hidden run is screened in its line. */
export class Lines<N extends object = object> {
  private readonly runs: Run<N, Paragraph>[] = [];
  private readonly root: Paragraph;
  private scope: Paragraph;

  constructor(
    private readonly where: string,
    channel: Passage['channel'] = 'text',
  ) {
    this.root = { tag: 'body', block: {}, isItem: false, channel, quoted: false, where };
    this.scope = this.root;
  }

  startParagraph(isItem = false, where = this.where): void {
    this.scope = { ...this.root, parent: this.root, tag: 'p', block: {}, isItem, where };
  }

  /** Gives the paragraph that is open another name, such as "heading". */
  rename(where: string): void {
    this.scope.where = where;
  }

  /** `node` must be new for each run. */
  add(node: N & Marks, text: string, hiding?: Hiding): void {
    this.runs.push({ node, text, hiding, around: this.scope, keepsLines: true });
  }

  anchored(): Anchored<N>[] {
    return runAtOnce(toPassages({ runs: this.runs, carried: [] }, ({ where }) => where));
  }

  /** They do not follow on from what stands before them. */
  passages(): Omit<Passage, 'id'>[] {
    return this.anchored().map(({ anchors, ...passage }, index) => {
      const marks = marksIn(anchors, passage.text);
      return { ...passage, isApart: index === 0, ...(marks.length > 0 && { marks }) };
    });
  }
}

function marksIn(anchors: readonly Anchor<Marks>[], text: string): NonNullable<Passage['marks']> {
  const runsOn = (a?: Anchor<Marks>, b?: Anchor<Marks>): boolean =>
    Boolean(a?.node.isStruck && b?.node.isStruck) && !text.slice(a?.run?.end, b?.run?.start).includes('\n');
  return anchors.flatMap((anchor, index) => {
    const { node, run: { start, end } = { start: 0, end: 0 } } = anchor;
    return [
      { at: start, text: node.label ? `${node.label} ` : '' },
      { at: start, text: node.isStruck && !runsOn(anchors[index - 1], anchor) ? '~~' : '' },
      { at: end, text: node.isStruck && !runsOn(anchor, anchors[index + 1]) ? '~~' : '' },
    ].filter((mark) => mark.text);
  });
}
