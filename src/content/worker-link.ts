import type { FromContent } from '../schema/messages';

/** Rejects when the worker failed or was stopped before it answered. */
export async function sendToWorker(message: FromContent): Promise<unknown> {
  const reply: { value?: unknown; error?: string } | undefined = await chrome.runtime.sendMessage(message);
  if (!reply || reply.error !== undefined) throw new Error(reply?.error ?? 'The worker did not answer.');
  return reply.value;
}
