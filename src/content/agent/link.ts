import type { PrescreenerConfig } from '../../schema/protocol';
import type { Cut, Passage } from '../../schema/source';

// How the three scripts of an agent's browser find one another. The prescreener shares the content script's world.

/** The rules and the detector's first pass, in the page. */
export interface Prescreener {
  /** False once the worker has said that this page is not shielded. */
  isEnabled: boolean;
  config: PrescreenerConfig;
  /** The costly part, which frames of one origin share. */
  run(
    input: { passages: readonly Passage[] } | { channel: SideChannel; text: string },
    config: PrescreenerConfig,
  ): Cut[];
  apply(config: PrescreenerConfig | undefined): void;
  suspect(passages: readonly Passage[]): Cut[];
  /** Whether text that leaves by a side channel may pass. No later screen could give it back. */
  admits(channel: SideChannel, text: string): boolean;
}

/** A way to an agent that bypasses the DOM. */
export type SideChannel = 'dialog' | 'console' | 'tool';

/** From the page's world, with a side channel and a text. Cancelling it lets the text pass. */
export const SIDE_CHANNEL_EVENT = 'page-canary-side-channel';
/** From the page's world, at an element that has changed in a way that no observer is told of. */
export const CHANGED_UNSEEN = 'page-canary-changed';
/** CSS that may put words on the page. */
export const ADDS_TEXT = /(?<![\w-])content\s*:[^;}]{12}/;
