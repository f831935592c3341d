/** A long job. At each yield it may be paused, and is told whether to go on. */
export type Pausable<T> = Generator<void, T, boolean>;

interface Limits {
  sliceMs: number;
  seconds?: number;
  signal?: AbortSignal;
}

/** Splits long work into short tasks, so that the page or the process stays responsive. */
export class TimeSlicer {
  private readonly deadline: number;
  private sliceStart = performance.now();
  private earlierMs = 0;

  constructor(private readonly limits: Limits) {
    this.deadline = this.sliceStart + (limits.seconds ?? Infinity) * 1000;
  }

  /** The time spent on the work, without the pauses. */
  get busyMs(): number {
    return this.earlierMs + performance.now() - this.sliceStart;
  }

  /** Call between the steps of a loop. Gives false once time is up. */
  pause(): Promise<boolean> | true {
    return performance.now() - this.sliceStart < this.limits.sliceMs || this.nextSlice();
  }

  async run<T>(steps: Pausable<T>): Promise<T> {
    let step = steps.next();
    while (!step.done) {
      const inTime = this.pause();
      step = steps.next(inTime === true || (await inTime));
    }
    return step.value;
  }

  /** A background tab runs a timer only once a second: https://developer.chrome.com/blog/timer-throttling-in-chrome-88 */
  private async nextSlice(): Promise<boolean> {
    const { busyMs } = this;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    this.limits.signal?.throwIfAborted();
    if (performance.now() >= this.deadline) return false;
    [this.earlierMs, this.sliceStart] = [busyMs, performance.now()];
    return true;
  }
}

/** Runs a job without pausing, for an event that cannot wait. */
export function runAtOnce<T>(steps: Pausable<T>, deadline?: number): T {
  let step = steps.next();
  while (!step.done) step = steps.next(deadline === undefined || performance.now() < deadline);
  return step.value;
}
