import type { JobKind } from '../schema/protocol';
import type { Progress } from '../schema/report';
import type { JobState } from '../schema/views';
import { progressLabel } from '../text/labels';

export interface Job {
  stop: AbortSignal;
  onProgress(progress: Progress): void;
  show(state: JobState): void;
}

/** In memory on purpose: a job dies with the worker, and whoever asks after it then learns that it is gone. */
const running = new Map<string, { stopper: AbortController; state: JobState }>();

/** Runs long work that the person asked for, in place of any of the same kind in that tab. */
export async function runJob<T>(tabId: number, kind: JobKind, work: (job: Job) => Promise<T>): Promise<T> {
  stopJob(tabId, kind);
  const key = keyOf(tabId, kind);
  const entry = { stopper: new AbortController(), state: { label: 'Working…' } as JobState };
  running.set(key, entry);
  const show = (state: JobState): void => void Object.assign(entry, { state });
  const onProgress = (progress: Progress): void =>
    show({ label: progressLabel(progress), share: progress.characters / progress.total });
  try {
    return await work({ stop: entry.stopper.signal, onProgress, show });
  } finally {
    if (running.get(key) === entry) running.delete(key);
  }
}

export function jobState(tabId: number, kind: JobKind): JobState | undefined {
  return running.get(keyOf(tabId, kind))?.state;
}

export function stopJob(tabId: number, kind: JobKind): void {
  running.get(keyOf(tabId, kind))?.stopper.abort();
}

function keyOf(tabId: number, kind: JobKind): string {
  return `${tabId} ${kind}`;
}
