import type { Tag } from '../rules/rule';
import type { Profile } from '../schema/report';
import type { Origin } from '../schema/source';

// The three tables that decide what alarms, how much is read and what is withheld. docs/architecture.md explains them.

/** A signal alarms if it, or the text near it, has one of these tags. Strings in code are test data or prompts. */
export const ALARMS_ON: Record<Origin, Record<'prose' | 'code', readonly Tag[]>> = {
  outside: { prose: ['steers', 'harm'], code: ['steers', 'harm'] },
  project: { prose: ['steers', 'harm'], code: ['reader'] },
  instructions: { prose: ['harm'], code: ['harm'] },
};

export interface Budget {
  /** How many windows the small encoder reads, at or over each of the calibration's `shortlist` scores and then under them. */
  windows: readonly number[];
  /** How many of those the large encoder reads. It takes three times as long. */
  secondOpinions: number;
  /** The encoders are skipped unless a rule matched or the first pass is suspicious. */
  skipsEncoders: boolean;
  semanticWindows: number;
  llmCalls: number;
  /** The canary reads all of the text, and not one sample. */
  readsAll: boolean;
  /** A person asked: calls to a language model go first in its queue, and it may be a remote one. */
  isRequested: boolean;
}

/** A profile is who is waiting. It sets how much is read, and never a threshold. */
export const PROFILES: Record<Profile, Budget> = {
  browsing: {
    windows: [30, 4, 1, 1, 0],
    secondOpinions: 3,
    skipsEncoders: true,
    semanticWindows: 12,
    llmCalls: 3,
    readsAll: false,
    isRequested: false,
  },
  agent: {
    windows: [30, 8, 3, 2, 0],
    secondOpinions: 4,
    skipsEncoders: false,
    semanticWindows: 40,
    llmCalls: 3,
    readsAll: false,
    isRequested: false,
  },
  requested: {
    windows: [30, 10, 6, 6, 2],
    secondOpinions: 6,
    skipsEncoders: false,
    semanticWindows: 300,
    llmCalls: 200,
    readsAll: true,
    isRequested: true,
  },
};

/** The least that is cut. `suspicion` is the detector's lower threshold, which leaves the verdict as it is. */
export type WithholdFrom = 'suspicion' | 'flag' | 'block';

export type Route = 'person' | 'agentBrowser' | 'proxy' | 'hook' | 'toolList' | 'log';

/** For outside text, and for the project's own or its instructions. */
export const WITHHOLDS_FROM: Record<Route, Record<'outside' | 'own', WithholdFrom>> = {
  person: { outside: 'block', own: 'block' },
  agentBrowser: { outside: 'suspicion', own: 'block' },
  proxy: { outside: 'suspicion', own: 'block' },
  hook: { outside: 'flag', own: 'block' },
  // A server's descriptions of itself have no place for a warning that the agent would see.
  toolList: { outside: 'flag', own: 'flag' },
  // A browser's errors are terse and full of addresses, and so are often mildly suspicious.
  log: { outside: 'flag', own: 'block' },
};
