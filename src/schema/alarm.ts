// Kept apart from the zod schemas so that the content script does not load zod.
import type { Verdict } from './report';

export function isAlarm(verdict: Verdict): boolean {
  return verdict === 'FLAG' || verdict === 'BLOCK';
}
