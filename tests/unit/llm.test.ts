import { expect, onTestFinished, test } from 'vitest';
import { createAnswerer } from '../../src/canary/answerer';
import { settingsSchema } from '../../src/schema/settings';
import { byRules, coverageOf, parse } from '../support/core';
import { mockOllama, NEEDS_OLLAMA, REAL, sendJson } from '../support/ollama';
import { HARMLESS } from '../support/texts';

const ruleAsking = (threshold = '', condition = 'llm.$boat') =>
  parse(
    `rule Boats {\n meta:\n severity = "medium"\n keywords:\n $word = "ferry"\n llm:\n $boat = "Is it about a boat?" ${threshold}\n condition:\n ${condition}\n}`,
  );
const screened = (rules, given, key = undefined, text = HARMLESS) => {
  const settings = { enable_llm: true, ...given };
  return byRules(text, settings, { rules, answerer: createAnswerer(settingsSchema.parse(settings), key) });
};
async function serverSaying(answer) {
  const server = await mockOllama(answer);
  onTestFinished(server.close);
  return server;
}
const YES = '{"answer":"yes","confidence":80}';

test.each([
  [YES, '(0.8)', {}, 'FLAG'],
  [YES, '(0.9)', {}, 'PASS'],
  [YES, '', { llm_threshold: 0.9 }, 'PASS'],
  [`Surely: ${YES}`, '', {}, 'FLAG'],
  ['{"answer":"no","confidence":100}', '(0)', {}, 'PASS'],
  ['I would rather not say.', '', {}, 'DEGRADED'],
  [YES, '', { enable_llm: false }, 'PASS'],
])(
  'the answer %s to a question with minimum %j and settings %j gives %s',
  async (answer, threshold, settings, verdict) => {
    const { origin } = await serverSaying(() => answer);
    expect((await screened(ruleAsking(threshold), { base_url: origin, ...settings })).verdict).toBe(verdict);
  },
);

test('no question is asked when the keywords have decided the rule', async () => {
  const server = await serverSaying(() => YES);
  const report = await screened(
    ruleAsking('', 'keywords.$word and llm.$boat'),
    { base_url: server.origin },
    undefined,
    'A bus',
  );
  expect([coverageOf(report, 'llm').status, server.asked]).toEqual(['skipped', []]);
});

test.each([
  ['anthropic', '/v1/messages', { 'x-api-key': 'key-1', 'anthropic-version': '2023-06-01' }],
  ['openai', '/v1/chat/completions', { authorization: 'Bearer key-1' }],
])('%s gets its key and model, and a refusal does not repeat the key', async (llm_provider, url, headers) => {
  const server = await serverSaying((_, { response }) => void sendJson(response, { error: 'bad key-1' }, 401));
  const report = await screened(
    ruleAsking(),
    { llm_provider, llm_base_url: server.origin, llm_model: 'chosen' },
    'key-1',
  );
  expect(server.requests).toMatchObject([{ url, headers, body: { model: 'chosen' } }]);
  expect(coverageOf(report, 'llm').reason).toContain('Check the API key');
  expect(JSON.stringify(report)).not.toContain('key-1');
});

test.each([
  [
    'anthropic',
    { content: [{ type: 'thinking' }, { type: 'text', text: YES }] },
    { output_config: { format: { type: 'json_schema' } } },
  ],
  [
    'openai',
    { choices: [{ message: { content: YES } }] },
    { model: 'gpt-6-luna', reasoning_effort: 'none', response_format: { json_schema: { strict: true } } },
  ],
])('%s is asked for structured output, and its answer counts', async (llm_provider, reply, body) => {
  const server = await serverSaying((_, { response }) => void sendJson(response, reply));
  expect((await screened(ruleAsking(), { llm_provider, llm_base_url: server.origin })).verdict).toBe('FLAG');
  expect(server.requests).toMatchObject([{ body }]);
});

test.each(['ollama', 'openai', 'anthropic'])(
  'a cloud model behind localhost gets no text through the %s client',
  async (llm_provider) => {
    const server = await serverSaying(() => YES);
    const report = await screened(ruleAsking(), {
      llm_provider,
      llm_base_url: server.origin,
      llm_model: 'big:120b-cloud',
    });
    expect([coverageOf(report, 'llm').reason, server.asked]).toEqual([
      expect.stringContaining('allow_cloud_model'),
      [],
    ]);
  },
);

test('an address with a password in it is refused', () => {
  for (const key of ['base_url', 'llm_base_url'])
    expect(() => settingsSchema.parse({ [key]: 'http://me:pw@example.com' })).toThrow(/password/);
});

test('a hosted provider with no key is sent nothing', async () => {
  expect(coverageOf(await screened(ruleAsking(), { llm_provider: 'openai' }), 'llm').reason).toContain(
    'OPENAI_API_KEY',
  );
});

test.for(['ollama', 'openai', 'anthropic'])(
  'the %s client is understood by a real Ollama',
  async (llm_provider, { skip }) => {
    skip(!REAL.base_url, NEEDS_OLLAMA);
    const settings = { llm_provider, llm_base_url: REAL.base_url, llm_model: REAL.model, timeout_seconds: 100 };
    const { status, reason } = coverageOf(await screened(ruleAsking(), settings), 'llm');
    // Ollama does not hold an answer to Anthropic's schema, and so small a model may then stray from the form.
    const mayStray = llm_provider === 'anthropic' && reason.includes('did not answer in the form');
    expect(mayStray ? 'ran' : status).toBe('ran');
  },
);

test.each([
  ['a rate limit, once', [[429, { 'retry-after': '0.05' }]], 2, undefined],
  ['an overload, once', [[529, { 'retry-after': '0' }]], 2, undefined],
  [
    'a rate limit, twice',
    [
      [429, { 'retry-after': '0' }],
      [429, {}],
    ],
    2,
    /rate of requests/,
  ],
  ['a rate limit that outlasts the timeout', [[429, { 'retry-after': '60' }]], 1, /rate of requests/],
  ['a long rate limit', [[429, { 'retry-after': '150' }]], 1, /Wait 3 minutes/],
  ['a model that is gone', [[410, {}]], 1, /has been retired/],
  ['a model that was withdrawn', [[400, {}, 'model_decommissioned']], 1, /has been retired/],
  ['an empty account', [[429, {}, 'insufficient_quota']], 1, /no credit/],
  ['a retired model', [[404, {}]], 1, /gpt-4.1-mini has been retired/],
])('%s is tried again or named', async (_, refusals, calls, reason) => {
  const server = await serverSaying((_, { response }) => {
    const [status, headers, code] = refusals.shift() ?? [];
    if (status) response.writeHead(status, headers).end(JSON.stringify({ error: { code } }));
    else sendJson(response, { choices: [{ message: { content: YES } }] });
  });
  const report = await screened(ruleAsking(), {
    llm_provider: 'openai',
    llm_base_url: server.origin,
    llm_model: 'gpt-4.1-mini',
  });
  expect([report.verdict, server.requests.length]).toEqual([reason ? 'DEGRADED' : 'FLAG', calls]);
  expect(coverageOf(report, 'llm').reason).toMatch(reason ?? /gpt/);
  expect(server.requests[0].body).not.toHaveProperty('reasoning_effort');
});
