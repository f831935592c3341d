import type { Envelope, FromContent, FromContentReplies, ReplyTo } from '../schema/protocol';

type Reply<M extends FromContent> = ReplyTo<FromContentReplies, M['type']>;

/** Rejects when the worker failed, or when its answer can no longer come. */
export async function sendToWorker<M extends FromContent>(message: M): Promise<Reply<M>> {
  const done = new AbortController();
  // A message that is on its way when the page enters the back/forward cache is never answered.
  const restored = new Promise<undefined>((resolve) => {
    addEventListener('pageshow', ({ persisted }) => persisted && resolve(undefined), { signal: done.signal });
  });
  const sent: Promise<Envelope<Reply<M>> | undefined> = chrome.runtime.sendMessage(message);
  const reply = await Promise.race([sent, restored]).finally(() => done.abort());
  if (!reply || reply.error !== undefined) throw new Error(reply?.error ?? 'The worker did not answer.');
  return reply.value;
}

/** For news that needs no answer. A worker that missed it has the page report again. */
export function tellWorker(message: FromContent): void {
  sendToWorker(message).catch(() => undefined);
}
