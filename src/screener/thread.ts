import { parentPort } from 'node:worker_threads';
import QuickLRU from 'quick-lru';
import { configFrom, settingsFrom, withChanges } from '../schema/config';
import type { Progress } from '../schema/report';
import type { Configuration, Input, RedactOptions } from './api';
import { installedScreener } from './node';
import { type Answer, answerTo } from './pending';
import type { Core } from './screener';

// The library's work is done in this thread, so that it never blocks its caller's event loop.

/** Each request names its screener's set-up, so the thread can forget a screener, or be started anew. */
export interface Request {
  id: number;
  setup: { key: string; configuration: Configuration; env: Record<string, string | undefined> };
  call?: { method: 'screen' | 'redact'; input: Input; options: Pick<RedactOptions, 'marker' | 'keepLines'> };
}
export type ToThread = Request | { abort: number };
export type FromThread = Answer<unknown> | { id: number; progress: Progress };

const screeners = new QuickLRU<string, Core>({ maxSize: 50 });
const running = new Map<number, AbortController>();
const say = (message: FromThread): void => parentPort?.postMessage(message);

parentPort?.on('message', async (message: ToThread) => {
  if ('abort' in message) return running.get(message.abort)?.abort();
  const abort = new AbortController();
  running.set(message.id, abort);
  say(await answerTo(message.id, work(message, abort.signal)));
  running.delete(message.id);
});

async function work({ id, setup, call }: Request, signal: AbortSignal): Promise<unknown> {
  const screener = screeners.get(setup.key) ?? screenerFor(setup);
  screeners.set(setup.key, screener);
  const onProgress = (progress: Progress): void => say({ id, progress });
  return call && screener[call.method](call.input, { ...call.options, signal, onProgress });
}

/** A program should work where no Ollama runs, so the canary is off unless it is switched on. */
function screenerFor({ configuration, env }: Request['setup']): Core {
  const where = "createScreener's settings";
  const { changes, rules } = configFrom(configuration, where);
  const settings = settingsFrom(withChanges({ enable_canary: false }, changes), where);
  return installedScreener({ settings, ruleFiles: rules }, { env });
}
