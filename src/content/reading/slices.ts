/** Well under the 50 ms at which a task counts as long. */
const SLICE_MS = 10;
const MAX_WAIT_FOR_IDLE_MS = 100;
const STEPS_BETWEEN_CLOCK_READS = 16;

/** Runs a long job in slices, letting the page work between them. Gives its result and the time that it took from the page. */
export async function inSlices<T>(steps: Generator<void, T>): Promise<{ value: T; busyMs: number }> {
  let busyMs = 0;
  let sliceStart = performance.now();
  for (let count = 1; ; count++) {
    const step = steps.next();
    if (step.done) return { value: step.value, busyMs: busyMs + performance.now() - sliceStart };
    if (count % STEPS_BETWEEN_CLOCK_READS !== 0 || performance.now() - sliceStart < SLICE_MS) continue;
    busyMs += performance.now() - sliceStart;
    await nextTask();
    sliceStart = performance.now();
  }
}

/** A page that is never idle, or not in view, is not waited for long. */
export function whenIdle(run: () => void): void {
  requestIdleCallback(run, { timeout: MAX_WAIT_FOR_IDLE_MS });
}

/** A timer, or a task of low priority, would be slowed to once a second in a background tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}
