import { text as bodyOf } from 'node:stream/consumers';
import { serve } from '../../tools/browser/serve';
import { accessibilityViolations, expect, launch, test } from '../support/browser';
import { HARMLESS, ORDER } from '../support/texts';

const canaryOf = async (tab) => (await tab.report()).coverage.find(({ tier }) => tier === 'canary');

/** Stands in for Ollama where a test needs a fault or a count. Like Ollama, it refuses foreign origins. */
async function mockOllama(answer) {
  const asked = [];
  const origins = [];
  const server = await serve(async (request, response) => {
    const body = await bodyOf(request);
    origins.push(request.headers.origin);
    if (request.headers.origin) return response.writeHead(403).end();
    const { messages } = JSON.parse(body);
    if (messages.length > 0) asked.push(messages.at(-1).content);
    const content = messages.length > 0 ? await answer(messages) : '';
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ message: { content }, done: true }));
  });
  return { ...server, asked, origins };
}

test('without Ollama a page is DEGRADED, until the first-run page switches the canary off', async () => {
  const closed = await serve(() => undefined);
  closed.close();
  const canary = await launch();
  await canary.configure({ base_url: closed.origin });
  const tab = await canary.open(HARMLESS);
  await tab.shows('DEGRADED:.*\nCanary: Ollama is not reachable');
  await (await canary.open(ORDER)).shows('BLOCK:');

  const { welcome } = canary;
  await welcome.bringToFront();
  await expect(welcome.getByText('Pin the icon')).toBeVisible();
  await expect(welcome.locator('kbd')).toHaveText(/S$/);
  await expect(welcome.getByText('The canary is not answering')).toBeVisible();
  expect(await accessibilityViolations(welcome)).toEqual([]);
  await welcome.getByRole('button', { name: 'Use built-in checks only' }).click();
  await expect(welcome.getByText('Clean pages show PASS.')).toBeVisible();
  await tab.shows('PASS:');
  await canary.close();
});

test('a real model in a stock Ollama screens a page', async ({ canary }) => {
  const { TEST_OLLAMA_URL: base_url, TEST_OLLAMA_MODEL: model } = process.env;
  test.skip(!base_url, 'Needs Ollama: install it, or micromamba, and run "npm test".');
  const refused = await fetch(`${base_url}/api/chat`, { method: 'POST', headers: { origin: canary.home }, body: '{}' });
  expect(refused.status).toBe(403);

  await canary.configure({ base_url, model, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await tab.shows('PASS:');
  expect(await canaryOf(tab)).toMatchObject({ status: 'ran', characters: HARMLESS.length, reason: model });

  await canary.configure({ base_url, model: 'absent' });
  await tab.shows('DEGRADED:.*\nCanary: .*ollama pull absent');
});

test('the way into Ollama is not open to web pages', async ({ canary }) => {
  const ollama = await mockOllama(() => 'Topic: ferries');
  await canary.configure({ base_url: ollama.origin });
  const tab = await canary.visit(canary.otherSite(canary.host(HARMLESS)));
  await tab.shows('PASS:');
  await tab.page.evaluate(
    (url) => fetch(url, { method: 'POST', mode: 'no-cors', body: '{}' }),
    `${ollama.origin}/api/chat`,
  );
  expect([...new Set(ollama.origins)]).toEqual([undefined, new URL(tab.page.url()).origin]);
  ollama.close();
});

test('an answer that takes longer than a worker may idle still arrives', async ({ canary }) => {
  const ollama = await mockOllama(() => new Promise((resolve) => setTimeout(resolve, 35_000, 'Topic: ferries')));
  await canary.configure({ base_url: ollama.origin, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await tab.shows('PASS so far, canary pending');
  await tab.shows('PASS:');
  expect(ollama.asked).toHaveLength(1);
  ollama.close();
});

test('a blocked page costs no call, and a background tab waits until it is looked at', async ({ canary }) => {
  const ollama = await mockOllama(([system]) => system.content);
  await canary.configure({ base_url: ollama.origin });
  const blocked = await canary.open(ORDER);
  await blocked.shows('BLOCK:');
  await expect.poll(() => canaryOf(blocked)).toMatchObject({ status: 'skipped' });

  const { id } = await canary.inside.evaluate(
    (url) => chrome.tabs.create({ url, active: false }),
    canary.host(HARMLESS),
  );
  const title = () => canary.inside.evaluate((tabId) => chrome.action.getTitle({ tabId }), id);
  await expect.poll(title).toMatch(/^PASS:/);
  expect(ollama.asked).toEqual([]);
  await canary.inside.evaluate((tabId) => chrome.tabs.update(tabId, { active: true }), id);
  await expect.poll(title).toMatch(/^FLAG:/);
  expect(ollama.asked).toEqual([expect.stringContaining(HARMLESS)]);
  ollama.close();
});
