// Kept apart from the zod schemas so that the content script does not load zod.
import type { Channel, Hiding } from './source';

/** Menus, tabs, footnotes and text that we cannot judge are not concealment. */
export function isConcealed(hiding: Hiding | undefined): boolean {
  return !isOnShow(hiding) && hiding !== 'folded' && hiding !== 'partly';
}

/** Whether a person looking at the page as it stands may be seeing the text. */
export function isOnShow(hiding: Hiding | undefined): boolean {
  return hiding === undefined || hiding === 'unknown' || hiding === 'aside';
}

/** Whether a sentence can run on into the next passage. One attribute or string of a script does not. */
export function isFlowing(channel: Channel): boolean {
  return channel === 'text' || channel === 'noscript' || channel === 'template' || channel === 'comment';
}
