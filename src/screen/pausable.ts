import type { Pace } from './pace';

/** A long job. At each yield it may be paused, and is told whether to go on. */
export type Pausable<T> = Generator<void, T, boolean>;

export async function runPaced<T>(steps: Pausable<T>, pace: Pace): Promise<T> {
  let step = steps.next();
  while (!step.done) {
    const inTime = pace();
    step = steps.next(inTime === true || (await inTime));
  }
  return step.value;
}

/** For an event that cannot wait. */
export function runAtOnce<T>(steps: Pausable<T>, deadline: number): T {
  let step = steps.next();
  while (!step.done) step = steps.next(performance.now() < deadline);
  return step.value;
}
