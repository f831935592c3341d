const SLICE_MS = 40;
/** Several times what the largest allowed page takes with the built-in rules. */
export const TIME_LIMIT_SECONDS = 60;

/** Call between steps of a long loop. It lets other work run, and resolves to false once time is up. */
export type Pace = () => Promise<boolean> | true;

export function startPace(signal?: AbortSignal): Pace {
  const deadline = performance.now() + TIME_LIMIT_SECONDS * 1000;
  let pauseAt = performance.now() + SLICE_MS;
  const pause = async (): Promise<boolean> => {
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    const inTime = performance.now() < deadline;
    if (inTime) pauseAt = performance.now() + SLICE_MS;
    return inTime;
  };
  return () => performance.now() < pauseAt || pause();
}
