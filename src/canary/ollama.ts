import { type ChatRequest, Ollama } from 'ollama/browser';
import * as z from 'zod';
import type { Settings } from '../schema/settings';
import { isFault, ModelFault } from './fault';
import { exchange, type Limits, type Server } from './transport';

export type Connection = Pick<Settings, 'base_url' | 'model'>;

/** A cold load reads the whole model from disk, which says nothing about how fast it answers. */
const LOAD_SECONDS = 120;
const LIST_SECONDS = 5;
const PULL_SECONDS = 6 * 3600;

const tokenSchema = z.object({ token: z.string(), logprob: z.number() });
const replySchema = z.object({
  message: z.object({ content: z.string() }),
  logprobs: z.array(z.object({ top_logprobs: z.array(tokenSchema).nullish() })).nullish(),
});
export type Reply = z.infer<typeof replySchema>;

const listSchema = z.object({ models: z.array(z.object({ name: z.string(), remote_host: z.string().optional() })) });

export function chat(
  connection: Connection,
  request: Omit<ChatRequest, 'model' | 'stream'>,
  limits: Limits,
): Promise<Reply> {
  const whole: ChatRequest & { stream: false; truncate: boolean } = {
    ...request,
    model: connection.model,
    stream: false,
    think: false,
    // Otherwise Ollama silently drops the start of a prompt that is too long.
    truncate: false,
    options: { temperature: 0, seed: 42, ...request.options },
  };
  return withClient(connection, limits, async (client) => replySchema.parse(await client.chat(whole)));
}

/** A chat with no messages only loads the model. Being a POST, it also meets the origin check that a GET slips past. */
export async function loadModel(connection: Connection, limits: Limits, hasFailed = false): Promise<void> {
  const isLoaded = await withClient(connection, limits, async (client) => listSchema.parse(await client.ps())).then(
    ({ models }) => models.some(({ name }) => isNameOf(connection, name)),
    // A proxy may offer the chat endpoint alone.
    (error: unknown) => (isFault(error, 'timeout') ? Promise.reject(error) : false),
  );
  const seconds = isLoaded || hasFailed ? limits.seconds : Math.max(LOAD_SECONDS, limits.seconds);
  await chat(connection, { messages: [] }, { ...limits, seconds });
}

export async function listModels(
  connection: Connection,
  signal?: AbortSignal,
): Promise<{ name: string; isCloud: boolean }[]> {
  const { models } = await withClient(
    connection,
    { seconds: LIST_SECONDS, signal },
    async (client) => listSchema.parse(await client.list()),
    'Quit Ollama and start it again.',
  );
  return models.map(({ name, remote_host }) => ({ name, isCloud: Boolean(remote_host) }));
}

export async function hasModel(connection: Connection): Promise<boolean> {
  return (await listModels(connection)).some(({ name }) => isNameOf(connection, name));
}

export function hasCloudName(model: string): boolean {
  return /[-:]cloud$/i.test(model);
}

/** Whether Ollama would pass the text on to another machine. A copy of a cloud model can have any name. */
export async function isCloudModel(connection: Connection, signal?: AbortSignal): Promise<boolean> {
  if (hasCloudName(connection.model)) return true;
  const models = await listModels(connection, signal).catch((error: unknown) => {
    // A proxy may offer the chat endpoint alone.
    if (isFault(error, 'missing', 'garbled')) return [];
    throw error;
  });
  return models.some(({ name, isCloud }) => isCloud && isNameOf(connection, name));
}

function isNameOf({ model }: Connection, name: string): boolean {
  return [model, `${model}:latest`].some((own) => own.toLowerCase() === name.toLowerCase());
}

/** Tells `onProgress` the share downloaded. Ollama resumes a pull that was cancelled. */
export function pullModel(
  connection: Connection,
  onProgress: (share: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  return withClient(connection, { seconds: PULL_SECONDS, signal }, async (client) => {
    const layers = new Map<string, { total: number; completed: number }>();
    const sum = (field: 'total' | 'completed'): number =>
      [...layers.values()].reduce((all, layer) => all + layer[field], 0);
    const lines = await client.pull({ model: connection.model, stream: true });
    try {
      for await (const { digest, total, completed } of lines) {
        if (!digest || !total) continue;
        layers.set(digest, { total, completed: completed ?? layers.get(digest)?.completed ?? 0 });
        onProgress(sum('completed') / sum('total'));
      }
    } catch {
      throw new ModelFault(
        'other',
        `Ollama could not download ${connection.model}. Check the model's name, the network and the free disk space, then try again.`,
      );
    }
  });
}

/** The client has no timeout, cannot cancel a call that is not streamed, and logs refusals, so it gets our `fetch`. */
function withClient<T>(
  { base_url, model }: Connection,
  limits: Limits,
  use: (client: Ollama) => Promise<T>,
  ifStalled?: string,
): Promise<T> {
  const isOwnAddress = !/^http:\/\/(?:localhost|127\.0\.0\.1):11434\/?$/.test(base_url);
  const server: Server = {
    name: 'Ollama',
    address: base_url,
    isOwnAddress,
    ifStalled,
    ifUnreachable: `${isOwnAddress ? "Check Ollama's address (base_url) in the options. If it is right, start" : 'Start'} the Ollama app, or run "ollama serve".`,
    ifRefused: 'Add the extension to OLLAMA_ORIGINS, and check base_url and any proxy in front of it.',
    ifMissing: `Ollama does not have the model ${model}. Use Download in the options, or run "ollama pull ${model}".`,
  };
  return exchange(server, limits, (send) => use(new Ollama({ host: base_url, fetch: send })));
}
