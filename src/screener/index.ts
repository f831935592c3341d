import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import * as z from 'zod';
import { checkedInput } from '../schema/input';
import type { Progress } from '../schema/report';
import type { Configuration, Input, RedactOptions, Screener } from './api';
import { Pending } from './pending';
import type { FromThread, Request, ToThread } from './thread';

const optionsSchema = z.strictObject({
  marker: z.string({ error: 'Use a string' }).optional(),
  keepLines: z.boolean({ error: 'Use true or false' }).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z
    .custom<RedactOptions['onProgress']>((value) => typeof value === 'function', 'Use a function')
    .optional(),
});

let thread: { worker: Worker; pending: Pending<unknown> } | undefined;
const listeners = new Map<number, (progress: Progress) => void>();

export async function createScreener(configuration: Configuration = {}): Promise<Screener> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.endsWith('_API_KEY')));
  // A copy, since the caller may go on to change its own object.
  const setup = { key: randomUUID(), configuration: JSON.parse(JSON.stringify(configuration) ?? 'null'), env };
  await ask({ setup });
  const call = async <T>(method: 'screen' | 'redact', input: Input, given: unknown): Promise<T> => {
    const { signal, onProgress, ...options } = checked(given);
    return (await ask({ setup, call: { method, input: sendable(input), options } }, { signal, onProgress })) as T;
  };
  return {
    screen: (input, options) => call('screen', input, options),
    redact: (input, options) => call('redact', input, options),
  };
}

/** Sending a view of some bytes would copy all of their buffer. */
function sendable(given: unknown): Input {
  const input = checkedInput(given);
  const isView = typeof input === 'object' && 'bytes' in input && input.bytes.length < input.bytes.buffer.byteLength;
  return isView ? { ...input, bytes: new Uint8Array(input.bytes) } : input;
}

async function ask(request: Omit<Request, 'id'>, { signal, onProgress }: RedactOptions = {}): Promise<unknown> {
  signal?.throwIfAborted();
  thread ??= startThread();
  const { worker, pending } = thread;
  let id = 0;
  const fail = (reason: unknown): void => {
    worker.postMessage({ abort: id } satisfies ToThread);
    pending.fail(id, reason);
  };
  const abort = (): void => fail(signal?.reason);
  signal?.addEventListener('abort', abort);
  const answer = pending.ask((given) => {
    id = given;
    worker.postMessage({ id, ...request } satisfies ToThread);
  });
  listeners.set(id, (progress) => void (async () => onProgress?.(progress))().catch(fail));
  return answer.finally(() => {
    listeners.delete(id);
    signal?.removeEventListener('abort', abort);
  });
}

function startThread(): NonNullable<typeof thread> {
  const script = join(import.meta.dirname, 'thread.js');
  if (!existsSync(script))
    throw new Error(
      `${script} is missing. Install Page Canary again, and if you bundle your program, mark page-canary as external.`,
    );
  const worker = new Worker(script, { execArgv: [] });
  const pending = new Pending<unknown>(worker);
  worker.on('message', (message: FromThread) =>
    'progress' in message ? listeners.get(message.id)?.(message.progress) : pending.settle(message),
  );
  const onEnd = (cause: unknown): void => {
    if (thread?.worker === worker) thread = undefined;
    pending.failAll(new Error("Page Canary's thread has stopped. Try again.", { cause }));
  };
  worker.on('error', onEnd).on('exit', onEnd);
  return { worker, pending };
}

function checked(options: unknown): RedactOptions {
  const { data, error } = optionsSchema.safeParse(options ?? {});
  if (error) throw new TypeError(`Page Canary cannot use those options. ${z.prettifyError(error)}`);
  return data;
}
