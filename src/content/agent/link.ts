import type { LookoutOrder } from '../../schema/protocol';
import type { Cut, Passage } from '../../schema/source';

// How the three scripts of an agent's browser find one another. The lookout shares the content script's world.

/** The rules and the detector's first pass, in the page. */
export interface Lookout {
  /** False once the worker has said that this page is not shielded. */
  isOnDuty: boolean;
  obey(order: LookoutOrder | undefined): void;
  suspect(passages: readonly Passage[]): Cut[];
  /** Whether text that leaves by a door may pass. No later screen could give it back. */
  admits(door: Door, text: string): boolean;
}

export type Door = 'dialog' | 'console' | 'tool';

export const LOOKOUT = Symbol.for('page-canary lookout');
/** From the page's world, with a door and a text. Cancelling it lets the text pass. */
export const AT_THE_DOOR = 'page-canary-door';
/** From the page's world, at an element that has changed in a way that no observer is told of. */
export const CHANGED_UNSEEN = 'page-canary-changed';

/** Nothing in a person's browser. */
export function lookoutOf(): Lookout | undefined {
  return (globalThis as { [LOOKOUT]?: Lookout })[LOOKOUT];
}
