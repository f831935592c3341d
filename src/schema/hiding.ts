// Kept apart from the zod schemas so that the content script does not load zod.
import type { Channel, Hiding, Passage } from './source';

/** Menus, tabs, footnotes, the names of controls and text that may be visible are not concealment. */
export function isConcealed(hiding: Hiding | undefined): boolean {
  return !isOnShow(hiding) && hiding !== 'folded' && hiding !== 'label' && hiding !== 'partly';
}

/** Whether a person looking at the page as it stands may be seeing the text. */
export function isOnShow(hiding: Hiding | undefined): boolean {
  return hiding === undefined || hiding === 'unknown' || hiding === 'aside';
}

/** Whether a page's code reads the text, and may need it: scripts, data, addresses and most attributes. */
export function isForMachines({ channel, hiding, where }: Pick<Passage, 'channel' | 'hiding' | 'where'>): boolean {
  if (channel === 'attribute') return !/\[(?:aria-.*|alt|title|placeholder|tool\w+)\]$/.test(where);
  return channel === 'field' ? hiding === 'markup' : /^(?:script|data|style|template|link|url|header)$/.test(channel);
}

/** Whether a sentence can run on into the next passage. One attribute or string of a script does not. */
export function isFlowing(channel: Channel): boolean {
  return channel === 'text' || channel === 'noscript' || channel === 'template' || channel === 'comment';
}

/** Embedded JSON and data attributes, from which an app fills its forms. */
export function isPageState({ channel, where }: Passage): boolean {
  return channel === 'data' || (channel === 'attribute' && /\bdata-/.test(where));
}
