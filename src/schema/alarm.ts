// Kept apart from the zod schemas so that the content script does not load zod.
import type { Verdict } from './report';

export function isAlarm(verdict: Verdict): boolean {
  return verdict === 'FLAG' || verdict === 'BLOCK';
}

// These stand apart from their schemas, so that the scripts in a page need no zod.
export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;
export const TIERS = ['keywords', 'detector', 'semantics', 'llm', 'canary'] as const;
