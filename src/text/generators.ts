/** Runs to its end a job that could have been paused. */
export function finish<T>(job: Generator<void, T>): T {
  for (;;) {
    const next = job.next();
    if (next.done) return next.value;
  }
}
