import type { Hiding, Passage } from '../../schema/source';
import { runAtOnce } from '../../text/time-slicer';
import { toPassages } from '../markup/passages';
import type { Anchored, Run, Scope } from '../markup/runs';

/** Gathers runs of text into passages as the readers of markup do, so that a hidden run is screened in its line. */
export class Lines<N extends object = object> {
  private readonly runs: Run<N>[] = [];
  private readonly root: Scope;
  private scope: Scope;

  constructor(
    private readonly where: string,
    channel: Passage['channel'] = 'text',
  ) {
    this.root = { tag: 'body', block: {}, isItem: false, channel, quoted: false };
    this.scope = this.root;
  }

  startParagraph(isItem = false): void {
    this.scope = { ...this.root, parent: this.root, tag: 'p', block: {}, isItem };
  }

  /** `node` must be new for each run. */
  add(node: N, text: string, hiding?: Hiding): void {
    this.runs.push({ node, text, hiding, around: this.scope, keepsLines: true });
  }

  anchored(): Anchored<N>[] {
    return runAtOnce(toPassages({ runs: this.runs, carried: [] }, () => this.where));
  }

  /** They do not follow on from what stands before them. */
  passages(): Omit<Passage, 'id'>[] {
    return this.anchored().map(({ anchors: _anchors, ...passage }, index) => ({ ...passage, isApart: index === 0 }));
  }
}
