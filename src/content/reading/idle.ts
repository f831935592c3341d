import { type Pausable, TimeSlicer } from '../../text/time-slicer';

/** Well under the 50 ms at which a task counts as long. */
const SLICE_MS = 10;
const MAX_WAIT_FOR_IDLE_MS = 100;

/** Gives a job's result, and the time that it took from the page. */
export async function inSlices<T>(steps: Pausable<T>): Promise<{ value: T; busyMs: number }> {
  const slicer = new TimeSlicer({ sliceMs: SLICE_MS });
  return { value: await slicer.run(steps), busyMs: slicer.busyMs };
}

/** A page that is never idle, or not in view, is not waited for long. */
export function whenIdle(run: () => void): void {
  requestIdleCallback(run, { timeout: MAX_WAIT_FOR_IDLE_MS });
}
