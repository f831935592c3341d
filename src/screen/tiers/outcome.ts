import { TIME_LIMIT_SECONDS } from '../../schema/limits';
import type { Coverage } from '../../schema/report';

/** What a tier says of its own work. Code reads `cause`; `reason` is the report's sentence for it. */
export type Outcome = Pick<Coverage, 'status' | 'cause' | 'reason' | 'isRemote'> & { characters?: number };

export const SWITCHED_OFF: Outcome = { status: 'off', cause: 'switched-off', reason: 'Switched off.' };
export const NOT_NEEDED: Outcome = { status: 'skipped', cause: 'not-needed', reason: 'No rule needed it.' };
export const ALREADY_BLOCKED: Outcome = {
  status: 'skipped',
  cause: 'blocked',
  reason: 'The text was already blocked.',
};
export const DEFERRED: Outcome = {
  status: 'skipped',
  cause: 'deferred',
  reason: 'It waits for a tab in view, or for your request.',
};

export function readThrough({ characters }: { characters: number }, stoppedAt: number | undefined): Outcome {
  if (stoppedAt === undefined) return { status: 'ran', characters };
  const reason = `Stopped after ${TIME_LIMIT_SECONDS} s. Screen the text in parts.`;
  return { status: 'failed', cause: 'time-limit', characters: stoppedAt, reason };
}
