import type { Hiding, Passage } from '../../schema/source';
import { runAtOnce } from '../../text/time-slicer';
import { toPassages } from '../markup/passages';
import type { Anchored, Run, Scope } from '../markup/runs';

type Paragraph = Scope & { where: string };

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
  add(node: N, text: string, hiding?: Hiding): void {
    this.runs.push({ node, text, hiding, around: this.scope, keepsLines: true });
  }

  anchored(): Anchored<N>[] {
    return runAtOnce(toPassages({ runs: this.runs, carried: [] }, ({ where }) => where));
  }

  /** They do not follow on from what stands before them. */
  passages(): Omit<Passage, 'id'>[] {
    return this.anchored().map(({ anchors: _anchors, ...passage }, index) => ({ ...passage, isApart: index === 0 }));
  }
}
