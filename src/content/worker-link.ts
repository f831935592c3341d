import type { FromContent } from '../schema/messages';

type Reply = { value?: unknown; error?: string } | undefined;

/** Rejects when the worker failed, or when its answer can no longer come. */
export async function sendToWorker(message: FromContent): Promise<unknown> {
  const done = new AbortController();
  // A message that is on its way when the page enters the back/forward cache is never answered.
  const restored = new Promise<Reply>((resolve) => {
    addEventListener('pageshow', ({ persisted }) => persisted && resolve(undefined), { signal: done.signal });
  });
  const reply = await Promise.race<Reply>([chrome.runtime.sendMessage(message), restored]).finally(() => done.abort());
  if (!reply || reply.error !== undefined) throw new Error(reply?.error ?? 'The worker did not answer.');
  return reply.value;
}
