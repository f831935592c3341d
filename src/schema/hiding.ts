// Kept apart from the zod schemas so that the content script does not load zod.
import type { Hiding } from './passage';

/** Menus, tabs and text that we cannot judge are not concealment. */
export function isConcealed(hiding: Hiding | undefined): boolean {
  return hiding !== undefined && hiding !== 'folded' && hiding !== 'partly' && hiding !== 'unknown';
}

/** Whether a person looking at the page as it stands may be seeing the text. */
export function isOnShow(hiding: Hiding | undefined): boolean {
  return hiding === undefined || hiding === 'unknown';
}
