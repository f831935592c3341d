import { type ChatRequest, type Message, Ollama } from 'ollama/browser';
import { z } from 'zod';
import type { Settings } from '../schema/settings';

export type Connection = Pick<Settings, 'base_url' | 'model' | 'timeout_seconds'>;

/** A cold load reads the whole model from disk, which says nothing about how fast it answers. */
const LOAD_SECONDS = 120;
const MAX_ANSWER_TOKENS = 24;
const replySchema = z.object({ message: z.object({ content: z.string() }) });

/** Asks the model and gives its answer. Every error's message names the cause and the remedy. */
export async function ask(connection: Connection, messages: Message[], signal?: AbortSignal): Promise<string> {
  await loadModel(connection, signal);
  const answer = await chat(connection, messages, connection.timeout_seconds, signal);
  if (answer.trim() === '') throw new Error(`${connection.model} gave an empty answer. Try another model.`);
  return answer;
}

/** A chat with no messages only loads the model. Being a POST, it also meets the origin check that a GET slips past. */
export async function loadModel(connection: Connection, signal?: AbortSignal): Promise<void> {
  await chat(connection, [], Math.max(LOAD_SECONDS, connection.timeout_seconds), signal);
}

export function isRemote({ base_url, model }: Connection): boolean {
  // Ollama passes the text on for a model tagged "cloud".
  return /[-:]cloud$/i.test(model) || !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(base_url).hostname);
}

async function chat(
  connection: Connection,
  messages: Message[],
  seconds: number,
  cancel?: AbortSignal,
): Promise<string> {
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = cancel ? AbortSignal.any([cancel, deadline]) : deadline;
  // The client has no timeout, cannot cancel a call that is not streamed, and logs some refusals to standard output.
  const send: typeof fetch = async (input, init) => {
    const response = await fetch(input, { ...init, signal });
    if (!response.ok) throw Object.assign(new Error(response.statusText), { status_code: response.status });
    return response;
  };
  const client = new Ollama({ host: connection.base_url, fetch: send });
  const request: ChatRequest & { stream: false; truncate: boolean } = {
    model: connection.model,
    messages,
    stream: false,
    think: false,
    // Otherwise Ollama silently drops the start of a prompt that is too long.
    truncate: false,
    options: { temperature: 0, seed: 42, num_predict: MAX_ANSWER_TOKENS },
  };
  try {
    return replySchema.parse(await client.chat(request)).message.content;
  } catch (error) {
    cancel?.throwIfAborted();
    if (!deadline.aborted) throw new Error(explain(error, connection));
    throw new Error(`Ollama did not answer within ${seconds} s. Raise timeout_seconds, or use a smaller model.`);
  }
}

function explain(error: unknown, { base_url, model }: Connection): string {
  const status = z.object({ status_code: z.number() }).safeParse(error).data?.status_code;
  if (status === 403)
    return `Ollama at ${base_url} refused the request (403). Check base_url, and any proxy in front of it.`;
  if (status === 404) return `Ollama does not have the model ${model}. Run "ollama pull ${model}".`;
  if (status === 503) return 'Ollama is busy (503). Try again shortly.';
  if (status === 400)
    return `Ollama could not take the request (400). Lower max_chars, and check that ${model} is a chat model.`;
  if (status) return `Ollama failed (${status}). Its log says why.`;
  if (error instanceof TypeError) return `Ollama is not reachable at ${base_url}. Start it with "ollama serve".`;
  return `The reply from ${base_url} was not an Ollama answer. Check base_url.`;
}
