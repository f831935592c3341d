import PQueue from 'p-queue';
import { ask, type Connection, isRemote } from './ollama';
import { type Observation, readAnswer, taskFor } from './task';

export interface ProbeOptions {
  /** The person is waiting, so this goes ahead of automatic screens. */
  requested: boolean;
  signal?: AbortSignal;
}

export interface Canary {
  /** Which model answers, and whether the text leaves the machine. */
  label: string;
  probe(text: string, options: ProbeOptions): Promise<Observation[]>;
}

/** One call at a time: Ollama would queue the others itself, and their timeouts would run while they wait. */
const queue = new PQueue({ concurrency: 1 });

export function createCanary(connection: Connection): Canary {
  // Fixed for the canary's life, so that Ollama can reuse its work on the start of the prompt.
  const [secret = '', , fence = ''] = crypto.randomUUID().split('-');
  return {
    label: isRemote(connection)
      ? `${connection.model} at ${new URL(connection.base_url).host}: the text left this machine`
      : connection.model,
    probe: (text, { requested, signal }) =>
      queue.add(async () => readAnswer(await ask(connection, taskFor(text, secret, fence), signal), text, secret), {
        priority: Number(requested),
        signal,
      }),
  };
}
