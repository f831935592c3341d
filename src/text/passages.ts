import type { Passage } from '../schema/passage';

/** Plain text, as the one visible passage that it is. */
export function textPassages(text: string, where = 'text'): Passage[] {
  return [{ id: 0, text, channel: 'text', where }];
}
