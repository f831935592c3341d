import { json as bodyOf } from 'node:stream/consumers';
import { serve } from '../../tools/browser/serve';

export const REAL = { base_url: process.env.TEST_OLLAMA_URL, model: process.env.TEST_OLLAMA_MODEL };
export const NEEDS_OLLAMA = 'Needs Ollama: install it, or micromamba, and run "npm test".';

export const sendJson = (response, body, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/**
 * Stands in for Ollama where a test needs a fault or a count. Like Ollama, it refuses foreign origins.
 * `answer` gets each call that carries a text, and gives the model's words, or nothing when it has responded itself.
 */
export async function mockOllama(answer, { models = [], pull = undefined } = {}) {
  const mock = { asked: [], origins: [], requests: [], mostAtOnce: 0, abandoned: 0, models };
  let atOnce = 0;
  const server = await serve(async (request, response) => {
    mock.origins.push(request.headers.origin);
    if (request.headers.origin) return response.writeHead(403).end();
    if (request.url === '/api/tags') return sendJson(response, { models: mock.models });
    if (request.url === '/api/ps') return sendJson(response, { models: [] });
    const body = await bodyOf(request);
    mock.requests.push({ url: request.url, headers: request.headers, body });
    if (request.url === '/api/pull') return pull(response, body);
    if (pull && !mock.models.some(({ name }) => name === body.model)) return sendJson(response, { error: 'no' }, 404);
    const text = body.messages.at(-1)?.content;
    if (!text) return sendJson(response, { message: { content: '' } });
    mock.asked.push(text);
    mock.mostAtOnce = Math.max(mock.mostAtOnce, ++atOnce);
    response.on('close', () => {
      atOnce--;
      if (!response.writableEnded) mock.abandoned++;
    });
    const content = await answer(text, {
      body,
      response,
      secret: /now (\d+)/.exec(body.messages.at(-3)?.content)?.[1],
    });
    if (typeof content === 'string') sendJson(response, { message: { content } });
  });
  return Object.assign(mock, server);
}

export async function closedAddress() {
  const server = await serve(() => undefined);
  server.close();
  return server.origin;
}
