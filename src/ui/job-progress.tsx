import type { VNode } from 'preact';
import type { JobKind } from '../schema/protocol';
import { Action } from './action';
import { useWorker } from './ask-worker';

export const POLL_MS = 400;

/** Shown for as long as the worker is at a job that can tell its progress. */
export function JobProgress({ tabId = -1, kind }: { tabId?: number; kind: JobKind }): VNode | null {
  const { value } = useWorker({ type: 'job', tabId, kind }, POLL_MS);
  if (value?.share === undefined) return null;
  return (
    <div class="job">
      <label>
        {value.label}
        <progress value={value.share} />
      </label>
      <Action does={{ type: 'stop', tabId, kind }}>
        {kind === 'set-up' ? 'Cancel' : 'Stop and use the result so far'}
      </Action>
    </div>
  );
}
