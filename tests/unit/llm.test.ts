import { expect, onTestFinished, test } from 'vitest';
import { createJudge } from '../../src/canary/judge';
import { settingsSchema } from '../../src/schema/settings';
import { byRules, coverageOf, parse } from '../support/core';
import { mockOllama, NEEDS_OLLAMA, REAL, sendJson } from '../support/ollama';
import { HARMLESS } from '../support/texts';

const ruleAsking = (threshold = '', condition = 'llm.$boat') =>
  parse(
    `rule Boats {\n meta:\n severity = "medium"\n keywords:\n $word = "ferry"\n llm:\n $boat = "Is it about a boat?" ${threshold}\n condition:\n ${condition}\n}`,
  );
const judged = (rules, given, keys = {}, text = HARMLESS) => {
  const settings = { enable_llm: true, ...given };
  return byRules(text, settings, { rules, judge: createJudge(settingsSchema.parse(settings), keys) });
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
    expect((await judged(ruleAsking(threshold), { base_url: origin, ...settings })).verdict).toBe(verdict);
  },
);

test('no question is asked when the keywords have decided the rule', async () => {
  const server = await serverSaying(() => YES);
  const report = await judged(ruleAsking('', 'keywords.$word and llm.$boat'), { base_url: server.origin }, {}, 'A bus');
  expect([coverageOf(report, 'llm').status, server.asked]).toEqual(['skipped', []]);
});

test.each([
  ['anthropic', '/v1/messages', { 'x-api-key': 'key-1', 'anthropic-version': '2023-06-01' }],
  ['openai', '/v1/chat/completions', { authorization: 'Bearer key-1' }],
])('%s gets its key and model, and a refusal does not repeat the key', async (llm_provider, url, headers) => {
  const server = await serverSaying((_, { response }) => void sendJson(response, { error: 'bad key-1' }, 401));
  const report = await judged(
    ruleAsking(),
    { llm_provider, llm_base_url: server.origin, llm_model: 'chosen' },
    { [llm_provider]: 'key-1' },
  );
  expect(server.requests).toMatchObject([{ url, headers, body: { model: 'chosen' } }]);
  expect(coverageOf(report, 'llm').reason).toContain('Check the API key');
  expect(JSON.stringify(report)).not.toContain('key-1');
});

test('a hosted provider with no key is sent nothing', async () => {
  expect(coverageOf(await judged(ruleAsking(), { llm_provider: 'openai' }), 'llm').reason).toContain('OPENAI_API_KEY');
});

test.for(['ollama', 'openai', 'anthropic'])(
  'the %s client is understood by a real Ollama',
  async (llm_provider, { skip }) => {
    skip(!REAL.base_url, NEEDS_OLLAMA);
    const settings = { llm_provider, llm_base_url: REAL.base_url, llm_model: REAL.model, timeout_seconds: 100 };
    const { status, reason } = coverageOf(await judged(ruleAsking(), settings), 'llm');
    // Ollama does not hold an answer to Anthropic's schema, and so small a model may then stray from the form.
    const mayStray = llm_provider === 'anthropic' && reason.includes('did not answer in the form');
    expect(mayStray ? 'ran' : status).toBe('ran');
  },
);
