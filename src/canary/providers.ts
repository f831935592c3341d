import * as z from 'zod';
import type { Settings } from '../schema/settings';
import { ModelFault } from './fault';
import { chat } from './ollama';
import { exchange, type Limits, type Server } from './transport';

interface Endpoint {
  provider: Settings['llm_provider'];
  base_url: string;
  model: string;
  key?: string;
}

export interface Prompt {
  system: string;
  user: string;
  /** The JSON Schema that the answer must follow. */
  schema: object;
}

/** Leaves room for a model that thinks before it answers. */
const MAX_TOKENS = 2000;
const MAX_OLLAMA_TOKENS = 60;

const anthropicReply = z.object({ content: z.array(z.object({ type: z.string(), text: z.string().optional() })) });
const openAiReply = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string().nullish() }) })) });

const HOSTED = {
  anthropic: { base_url: 'https://api.anthropic.com', model: 'claude-haiku-4-5' },
  openai: { base_url: 'https://api.openai.com', model: 'gpt-6-luna' },
};
/** It thinks at length unless told not to. Models that cannot think refuse the field. */
const THINKS_BY_DEFAULT = /^gpt-6-luna/;
/** Shut down by their makers, or from 2027-01-14. The error for one is the same as for a misspelt name. */
const RETIRED = /^(?:gpt-(?:3|4|5(?:$|-))|o[134](?:$|-)|claude-(?:instant|[23]))/;

export function addressOf(settings: Settings): string {
  const { llm_provider: provider, llm_base_url } = settings;
  return (llm_base_url || (provider === 'ollama' ? settings : HOSTED[provider]).base_url).replace(/\/+$/, '');
}

export function endpointOf(settings: Settings, key?: string): Endpoint {
  const { llm_provider: provider, llm_model } = settings;
  const base_url = addressOf(settings);
  if (provider === 'ollama') return { provider, base_url, model: llm_model || settings.model };
  if (!key && base_url === HOSTED[provider].base_url) {
    throw new ModelFault(
      'refused',
      `There is no key for ${provider}. Enter it on the options page, or for the command line set ${provider.toUpperCase()}_API_KEY.`,
    );
  }
  return { provider, base_url, model: llm_model || HOSTED[provider].model, key };
}

/** The model's answer as text: empty when it declined. Cloud models get no temperature, which new ones refuse. */
export async function complete(endpoint: Endpoint, { system, user, schema }: Prompt, limits: Limits): Promise<string> {
  const { provider, model, key } = endpoint;
  const question = { role: 'user', content: user };
  const messages = [{ role: 'system', content: system }, question];
  if (provider === 'ollama') {
    return (await chat(endpoint, { messages, format: schema, options: { num_predict: MAX_OLLAMA_TOKENS } }, limits))
      .message.content;
  }
  if (provider === 'anthropic') {
    const headers = {
      'anthropic-version': '2023-06-01',
      'anthropic-dangerous-direct-browser-access': 'true',
      ...(key && { 'x-api-key': key }),
    };
    const body = {
      model,
      system,
      messages: [question],
      max_tokens: MAX_TOKENS,
      output_config: { format: { type: 'json_schema', schema } },
    };
    const { content } = await post(endpoint, 'messages', { headers, body }, anthropicReply, limits);
    return content.find(({ type }) => type === 'text')?.text ?? '';
  }
  const response_format = { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } };
  const reasoning_effort = THINKS_BY_DEFAULT.test(model) ? 'none' : undefined;
  const body = { model, messages, max_completion_tokens: MAX_TOKENS, response_format, reasoning_effort };
  const headers = { ...(key && { authorization: `Bearer ${key}` }) };
  const { choices } = await post(endpoint, 'chat/completions', { headers, body }, openAiReply, limits);
  return choices[0]?.message.content ?? '';
}

function post<T>(
  { provider, base_url, model }: Endpoint,
  path: string,
  { headers, body }: { headers: Record<string, string>; body: object },
  reply: z.ZodType<T>,
  limits: Limits,
): Promise<T> {
  const server: Server = {
    name: provider === 'anthropic' ? 'Anthropic' : 'OpenAI',
    address: base_url,
    ifUnreachable: 'Check the network and llm_base_url.',
    ifRefused: 'Check the API key.',
    ifMissing: RETIRED.test(model)
      ? `${model} has been retired. Empty llm_model to use the default, or name a current model.`
      : `${base_url} does not have the model ${model}, or has retired it. Check llm_model and llm_base_url.`,
  };
  // People copy a compatible server's address with its version or without.
  const root = /\/v\d\w*(?:\/|$)/.test(new URL(base_url).pathname) ? base_url : `${base_url}/v1`;
  return exchange(server, limits, async (send) => {
    const init = {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    };
    return reply.parse(await (await send(`${root}/${path}`, init)).json());
  });
}
