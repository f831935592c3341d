import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import * as z from 'zod';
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
const listeners = new Map<number, RedactOptions['onProgress']>();

export async function createScreener(configuration: Configuration = {}): Promise<Screener> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.endsWith('_API_KEY')));
  const setup = { key: randomUUID(), configuration, env };
  await ask({ setup });
  // The caller may go on to change its own object.
  setup.configuration = structuredClone(configuration);
  const call = async <T>(method: 'screen' | 'redact', input: Input, given: unknown): Promise<T> => {
    const { signal, onProgress, ...options } = checked(given);
    return (await ask({ setup, call: { method, input, options } }, { signal, onProgress })) as T;
  };
  return {
    screen: (input, options) => call('screen', input, options),
    redact: (input, options) => call('redact', input, options),
  };
}

async function ask(request: Omit<Request, 'id'>, { signal, onProgress }: RedactOptions = {}): Promise<unknown> {
  signal?.throwIfAborted();
  thread ??= startThread();
  const { worker, pending } = thread;
  let id = 0;
  const abort = (): void => {
    worker.postMessage({ abort: id } satisfies ToThread);
    pending.settle({ id });
  };
  signal?.addEventListener('abort', abort);
  try {
    const value = await pending.ask((given) => {
      id = given;
      listeners.set(id, onProgress);
      worker.postMessage({ id, ...request } satisfies ToThread);
    });
    signal?.throwIfAborted();
    return value;
  } catch (error) {
    if ((error as Error).name !== 'DataCloneError') throw error;
    throw new TypeError(
      'Page Canary cannot use that value. Give plain data, such as a string, and await any promise first.',
    );
  } finally {
    listeners.delete(id);
    signal?.removeEventListener('abort', abort);
  }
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
  worker.on('error', (error) => {
    thread = undefined;
    pending.failAll(error);
  });
  return { worker, pending };
}

function checked(options: unknown): RedactOptions {
  const { data, error } = optionsSchema.safeParse(options ?? {});
  if (error) throw new TypeError(`Page Canary cannot use those options. ${z.prettifyError(error)}`);
  return data;
}
