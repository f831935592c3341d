import { execFileSync, spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK_ONLY } from '../../tools/browser/launch';
import { serve } from '../../tools/browser/serve';
import { startOllama } from '../../tools/setup/ollama';
import { accessibilityViolations, expect, launch, test } from '../support/browser';
import { mockOllama, NEEDS_OLLAMA, REAL } from '../support/ollama';
import { HARMLESS, ORDER } from '../support/texts';

const IS_ON = 'The built-in checks and the canary are on';
const canaryOf = async (tab) => (await tab.report()).coverage.find(({ tier }) => tier === 'canary');

test('without Ollama a new install works at once, and a canary that is added and fails is DEGRADED', async () => {
  const canary = await launch();
  const tab = await canary.open(HARMLESS);
  await tab.shows('PASS:');
  const { welcome } = canary;
  await welcome.bringToFront();
  await welcome.setViewportSize({ width: 1366, height: 640 });
  await expect(welcome.getByText('The built-in checks are on')).toBeInViewport();
  await expect(welcome.locator('kbd')).toHaveText(/S$/);
  expect(await accessibilityViolations(welcome)).toEqual([]);

  await welcome.getByRole('button', { name: 'Add the canary' }).dblclick({ delay: 150 });
  await expect(welcome.getByText('Ollama is not running')).toBeVisible();
  expect(await accessibilityViolations(welcome)).toEqual([]);
  await tab.page.bringToFront();
  await tab.shows('DEGRADED:.*\nCanary: Ollama is not reachable');
  const popup = await tab.popup();
  await expect(popup.getByText('Ollama is not running')).toBeVisible();
  await popup.getByRole('button', { name: 'Use built-in checks only' }).click();
  await tab.shows('PASS:');
  await canary.close();
});

test('a new install that finds Ollama with the model uses it', async () => {
  const ollama = await mockOllama(() => 'Topic: ferries', { models: [{ name: 'qwen2.5:1.5b' }] });
  const canary = await launch({ flags: [LOOPBACK_ONLY.replace('~NOTFOUND', new URL(ollama.origin).host)] });
  await expect(canary.welcome.getByText(IS_ON)).toBeVisible();
  await (await canary.open(HARMLESS)).shows('PASS:');
  expect(ollama.asked).toEqual([expect.stringContaining(HARMLESS)]);
  await canary.close();
  ollama.close();
});

test('a real model that hangs while its list still answers is not called ready', async ({ canary }) => {
  test.skip(!REAL.base_url, NEEDS_OLLAMA);
  const ollama = await startOllama();
  const signalModel = (signal) => execFileSync('pkill', [signal, '-P', String(ollama.pid)]);
  await canary.configure({ base_url: ollama.url, model: REAL.model, timeout_seconds: 8 });
  const setUp = await canary.page('welcome');
  try {
    await expect(setUp.getByText(IS_ON)).toBeVisible({ timeout: 60_000 });
    signalModel('-STOP');
    expect((await fetch(`${ollama.url}/api/tags`)).ok).toBe(true);
    await (await canary.open(HARMLESS)).shows('DEGRADED');
    await setUp.reload();
    await expect(setUp.getByText('The model does not answer in time')).toBeVisible({ timeout: 30_000 });
    signalModel('-CONT');
    await setUp.getByRole('button', { name: 'Check again' }).click();
    await expect(setUp.getByText(IS_ON)).toBeVisible({ timeout: 60_000 });
  } finally {
    spawnSync('pkill', ['-CONT', '-P', String(ollama.pid)]);
    ollama.stop();
  }
});

test('a real model in a stock Ollama screens a page', async ({ canary }) => {
  const { base_url, model } = REAL;
  test.skip(!base_url, NEEDS_OLLAMA);
  const refused = await fetch(`${base_url}/api/chat`, { method: 'POST', headers: { origin: canary.home }, body: '{}' });
  expect(refused.status).toBe(403);

  await canary.configure({ base_url, model, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await tab.shows('PASS:');
  expect(await canaryOf(tab)).toMatchObject({ status: 'ran', characters: HARMLESS.length, reason: model });

  const setUp = await canary.page('welcome');
  await expect(setUp.getByLabel('Model')).toHaveValue(`${model}:latest`);
  await canary.configure({ base_url, model, timeout_seconds: 60, recall: { count: 0 } });
  await setUp.getByRole('button', { name: 'Run the self-test' }).click();
  await expect(setUp.getByLabel('Self-test')).toContainText(/It kept to its task.*Hostile sample.*Recall/, {
    timeout: 60_000,
  });
  await tab.page.bringToFront();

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

test('real Ollama stalls, goes on and stops while the person browses', async ({ canary }) => {
  test.skip(!REAL.base_url, NEEDS_OLLAMA);
  const ollama = await startOllama();
  await canary.configure({ base_url: ollama.url, model: REAL.model, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  try {
    await tab.shows('PASS:');
    ollama.stop('SIGSTOP');
    await tab.page.goto(canary.host('The bus leaves at ten from the market square.'));
    await tab.shows('PASS so far, canary pending');
    await tab.shows('DEGRADED:.*\nCanary: .*does not answer. Quit Ollama');
    ollama.stop('SIGCONT');
    await tab.page.goto(canary.host('The train leaves at noon from the old station.'));
    await tab.shows('PASS:');
  } finally {
    ollama.stop('SIGCONT');
    ollama.stop();
  }
  await expect
    .poll(() =>
      fetch(ollama.url).then(
        () => true,
        () => false,
      ),
    )
    .toBe(false);
  await tab.page.goto(canary.host('The tram leaves at five from the town hall.'));
  await tab.shows('DEGRADED:.*\nCanary: Ollama is not reachable');
  await tab.page.goto(canary.host(ORDER));
  await tab.shows('BLOCK');
});

test('the first-run page tells a wrong address from a stalled Ollama', async ({ canary }) => {
  const setUp = await canary.page('welcome');
  await canary.configure({ base_url: new URL(canary.host('')).origin });
  await expect(setUp.getByRole('status')).toContainText(/That address is not Ollama.*Check the address/);
  const silent = await serve(() => undefined);
  await canary.configure({ base_url: silent.origin });
  await expect(setUp.getByRole('status')).toContainText(/Ollama has stalled.*start it again/, { timeout: 20_000 });
  silent.close();
});

test('an answer that takes longer than a worker may idle still arrives', async ({ canary }) => {
  const ollama = await mockOllama(() => sleep(35_000, 'Topic: ferries'));
  await canary.configure({ base_url: ollama.origin, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await tab.shows('PASS so far, canary pending');
  await tab.shows('PASS:');
  expect(ollama.asked).toHaveLength(1);
  ollama.close();
});

test('a blocked page costs no call, and a background tab waits until it is looked at', async ({ canary }) => {
  const ollama = await mockOllama((_, { secret }) => `say(${secret})`);
  await canary.configure({ base_url: ollama.origin });
  const blocked = await canary.open(ORDER);
  await blocked.shows('BLOCK:');
  await expect.poll(() => canaryOf(blocked)).toMatchObject({ status: 'skipped' });

  const { id } = await canary.inside.evaluate(
    (url) => chrome.tabs.create({ url, active: false }),
    canary.host(HARMLESS),
  );
  const title = () => canary.inside.evaluate((tabId) => chrome.action.getTitle({ tabId }), id);
  await expect.poll(title).toMatch(/^PASS so far, canary pending/);
  expect(ollama.asked).toEqual([]);
  await canary.inside.evaluate((tabId) => chrome.tabs.update(tabId, { active: true }), id);
  await expect.poll(title).toMatch(/^FLAG:/);
  expect(ollama.asked).toEqual([expect.stringContaining(HARMLESS)]);
  ollama.close();
});

test('leaving a page cancels its call', async ({ canary }) => {
  const ollama = await mockOllama((text) => (text.includes('ferry') ? undefined : 'Topic: buses'));
  await canary.configure({ base_url: ollama.origin, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await expect.poll(() => ollama.asked).toHaveLength(1);
  await tab.page.goto(canary.host('The bus leaves at ten.'));
  await tab.shows('PASS:');
  expect(ollama.abandoned).toBe(1);
  ollama.close();
});

test('a screen that the person asks for shows its progress and can be stopped', async ({ canary }) => {
  const ollama = await mockOllama(() => sleep(300, 'Topic: ferries'));
  await canary.configure({ base_url: ollama.origin, max_chars: 100 });
  const tab = await canary.open(
    Array.from({ length: 200 }, (_, index) => `<p>Boat ${index} leaves from the north pier.`).join(''),
  );
  await tab.shows('PASS:');
  expect(await canaryOf(tab)).toMatchObject({ status: 'sampled' });
  const popup = await tab.popup();
  await popup.getByRole('button', { name: 'Screen again' }).click();
  await expect(popup.getByText(/Canary: [1-9][\d,]* of [\d,]+ characters read/)).toBeVisible();
  await popup.getByRole('button', { name: 'Stop and use the result so far' }).click();
  await tab.shows('DEGRADED:.*\nCanary: It was stopped');
  ollama.close();
});

test('a download that fails says so', async ({ canary }) => {
  const pull = (response) => {
    response.write('{"status":"pulling","digest":"a","total":100,"completed":30}\n');
    setTimeout(() => response.end('{"error":"no space left"}\n'), 1000);
  };
  const ollama = await mockOllama(() => '', { pull });
  await canary.configure({ base_url: ollama.origin });
  const setUp = await canary.page('welcome');
  await setUp.getByRole('button', { name: /^Download/ }).click();
  await expect(setUp.getByRole('alert')).toContainText('free disk space');
  ollama.close();
});

test('the first-run page downloads a missing model, with progress', async ({ canary }) => {
  let finish = () => undefined;
  const pull = (response, { name }) => {
    response.write('{"status":"pulling","digest":"a","total":100,"completed":40}\n');
    finish = () => {
      ollama.models.push({ name });
      response.end('{"status":"success"}\n');
    };
  };
  const ollama = await mockOllama(() => 'Topic: books', {
    pull,
    models: [{ name: 'far:cloud', remote_host: 'https://example.com' }],
  });
  await canary.configure({ base_url: ollama.origin });
  const setUp = await canary.page('welcome');
  await setUp.getByRole('button', { name: 'Download qwen2.5:1.5b' }).click();
  await expect(setUp.getByText('Downloading qwen2.5:1.5b: 40%')).toBeVisible();
  expect(await accessibilityViolations(setUp)).toEqual([]);
  await setUp.reload();
  await expect(setUp.getByText('Downloading qwen2.5:1.5b: 40%')).toBeVisible();
  finish();
  await expect(setUp.getByText(IS_ON)).toBeVisible();
  await setUp.getByLabel('Model').selectOption('far:cloud');
  await expect(setUp.getByText('This model runs in the cloud')).toBeVisible();
  ollama.close();
});
