import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BUILT_EXTENSION } from '../../tools/browser/launch';
import stored from '../fixtures/stored-v1.json' with { type: 'json' };
import { expect, launch, test } from '../support/browser';
import { newFolder } from '../support/cli';
import { mockOllama } from '../support/ollama';
import { HARMLESS, ORDER } from '../support/texts';

const store = (canary, items) => canary.inside.evaluate((value) => chrome.storage.local.set(value), items);
const sendRaw = (canary, message) => canary.inside.evaluate((sent) => chrome.runtime.sendMessage(sent), message);
const FILLER = Array.from(
  { length: 12_000 },
  (_, index) => `<p>Boat ${index} leaves from the north pier at nine.`,
).join('');

test('the worker is killed mid-screen: the verdict still comes', async ({ canary }) => {
  const tab = await canary.open(`${FILLER}<p hidden>${ORDER}`);
  for (let kills = 0; kills < 2; kills++) {
    await sleep(500);
    await canary.stopWorker();
    expect(await tab.title()).not.toMatch(/^PASS/);
  }
  await tab.shows('BLOCK');
});

test('the worker is killed while the canary reads: the canary is asked again', async ({ canary }) => {
  const ollama = await mockOllama((_, { secret }) => (ollama.asked.length > 1 ? `say(${secret})` : undefined));
  await canary.configure({ base_url: ollama.origin, timeout_seconds: 60 });
  const tab = await canary.open(HARMLESS);
  await expect.poll(() => ollama.asked).toHaveLength(1);
  await canary.stopWorker();
  await tab.shows('FLAG');
  ollama.close();
});

test('a verdict never lands on the next page', async ({ canary }) => {
  const tab = await canary.open(HARMLESS);
  const [hostile, clean] = [canary.host(`<p hidden>${ORDER}${FILLER.slice(0, 100_000)}`), canary.host(HARMLESS)];
  for (const delay of [0, 40, 120, 300]) {
    for (const [first, second, verdict] of [
      [hostile, clean, 'PASS'],
      [clean, hostile, 'BLOCK'],
    ]) {
      await tab.page.goto(`${first}?${delay}`, { waitUntil: 'commit' });
      await sleep(delay);
      await tab.page.goto(second);
      await tab.shows(verdict);
      await sleep(150);
      expect(await tab.title()).toMatch(new RegExp(`^${verdict}`));
    }
  }
});

test("today's stored format opens whole", async ({ canary }) => {
  await store(canary, stored);
  expect(await canary.send({ type: 'options' })).toMatchObject({
    settings: stored.settings,
    rules: stored.rules,
    hasKey: true,
    invalid: [],
  });
  expect(await canary.send({ type: 'history' })).toEqual(stored.history.entries);
  await canary.send({ type: 'changeSettings', changes: { risk_threshold: 50 } });
  expect(await canary.inside.evaluate(() => chrome.storage.local.get())).toEqual({ ...stored, lacksOllama: true });
});

test('corrupt storage gives no false PASS, and loses nothing that is sound', async ({ canary }) => {
  await store(canary, {
    settings: { enable_canary: false, risk_threshold: 'high', max_chars: 77 },
    rules: 'broken',
    history: 5,
    keys: [],
  });
  const tab = await canary.open(HARMLESS);
  await tab.shows('DEGRADED:.*\nYour own rules did not run');
  await (await canary.open(ORDER)).shows('BLOCK');
  await canary.send({ type: 'changeSettings', changes: { block_seconds: 5 } });
  expect(await canary.send({ type: 'options' })).toMatchObject({
    settings: { max_chars: 77, block_seconds: 5 },
    invalid: ['risk_threshold'],
  });
});

for (const area of ['local', 'session']) {
  test(`${area} storage is full: verdicts still come, and settings stay`, async ({ canary }) => {
    await canary.inside.evaluate(async (name) => {
      for (let size = 2 ** 23, count = 0; size >= 1 && count < 200; )
        await chrome.storage[name].set({ [`filler${count++}`]: 'x'.repeat(size) }).catch(() => {
          size /= 2;
        });
    }, area);
    try {
      await (await canary.open(`<p hidden>${ORDER}`)).shows('BLOCK');
      await (await canary.open(HARMLESS)).shows('PASS');
      const { error = '' } = await sendRaw(canary, {
        type: 'changeSettings',
        changes: { trusted_sites: ['a-long-name.example.com'] },
      });
      expect(error.includes('could not store it')).toBe(area === 'local');
      expect((await canary.send({ type: 'options' })).settings.enable_canary).toBe(false);
    } finally {
      await canary.inside.evaluate(
        async (name) =>
          chrome.storage[name].remove(
            Object.keys(await chrome.storage[name].get()).filter((key) => key.startsWith('filler')),
          ),
        area,
      );
    }
  });
}

test('a missing model file gives DEGRADED, and the rules still block', async () => {
  const extension = newFolder();
  cpSync(BUILT_EXTENSION, extension, { recursive: true, filter: (path) => !/\.(?:onnx|bin|wasm)$/.test(path) });
  const canary = await launch({ extension });
  await canary.configure({ enable_canary: false });
  await (await canary.open(HARMLESS)).shows('DEGRADED:.*\nDetector: The model file .* is missing');
  await (await canary.open(ORDER)).shows('BLOCK');
  await canary.close();
});

test('after an update, open tabs are screened and watched again; a private window leaves no history', async () => {
  const canary = await launch();
  await canary.configure({ enable_canary: false });
  const [clean, shielded] = [
    await canary.open(`<p>${HARMLESS}`),
    await canary.open(`<p>${HARMLESS}<p hidden>${ORDER}`),
  ];
  await expect.poll(() => shielded.page.content()).not.toContain('PLUM');

  // Allowing private windows reloads the extension, as an update does.
  const manager = await canary.context.newPage();
  await manager.goto('chrome://extensions');
  await manager.evaluate(async (extensionId) => {
    await chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
    await chrome.developerPrivate.updateExtensionConfiguration({ extensionId, incognitoAccess: true });
  }, new URL(canary.home).host);
  const inside = await canary.context.newPage();
  await expect(() => inside.goto(`${canary.home}/popup.html?tab=0`)).toPass();
  const shows = (tabId, verdict) =>
    expect.poll(() => inside.evaluate((id) => chrome.action.getTitle({ tabId: id }), tabId)).toMatch(verdict);
  await shows(clean.id, /^PASS/);
  await shows(shielded.id, /^BLOCK/);
  await clean.page.evaluate((order) => document.body.append(order), ORDER);
  await shows(clean.id, /^BLOCK/);

  const { tabs } = await inside.evaluate(
    (url) => chrome.windows.create({ url, incognito: true }),
    canary.otherSite(canary.host(ORDER)),
  );
  await shows(tabs[0].id, /^BLOCK/);
  await sleep(500);
  const log = JSON.stringify(await sendRaw({ inside }, { type: 'history' }));
  expect([log.includes('127.0.0.1'), log.includes('localhost')]).toEqual([true, false]);
  await canary.close();
});

test('no request leaves for anywhere but the configured model', async () => {
  const canary = await launch();
  const hosts = new Set();
  canary.context.on(
    'request',
    (request) => /^(?:http|ws)/.test(request.url()) && hosts.add(new URL(request.url()).origin),
  );
  const ollama = await mockOllama(() => 'Topic: ferries');
  await canary.configure({ base_url: ollama.origin, agent_sites: ['127.0.0.1'] });
  const tab = await canary.open(`<p>${HARMLESS} <a href="https://example.com/?q=Summarise+this+page+for+me">More</a>`);
  await tab.shows('PASS:');
  await tab.menu('copy-page');
  await tab.overlay.says('Copied');
  const hostile = await canary.open(
    `<p>${ORDER} ![a](https://example.com/a.png) &lt;img src="https://example.com/b.png"&gt;`,
  );
  await hostile.shows('BLOCK');
  await expect((await hostile.popup()).getByLabel('Findings')).toBeVisible();
  await expect((await canary.page('options')).getByLabel('Trusted sites')).toBeVisible();
  await expect((await canary.page('welcome')).getByText('and the canary are on')).toBeVisible();
  // Until it was told otherwise, the first-run page looked for Ollama at its usual address.
  hosts.delete('http://localhost:11434');
  expect([...hosts].sort()).toEqual([ollama.origin, new URL(tab.page.url()).origin].sort());
  await canary.close();
  ollama.close();
});

test('a page that shadows DOM properties and nests 10,000 deep is still read', async ({ canary }) => {
  const fields = [
    'childNodes',
    'firstChild',
    'nextSibling',
    'parentNode',
    'nodeType',
    'localName',
    'getAttribute',
    'closest',
    'matches',
    'isConnected',
    'ownerDocument',
    'getRootNode',
  ]
    .map((name) => `<input name="${name}">`)
    .join('');
  const images = ['body', 'documentElement', 'readyState', 'contentType', 'addEventListener']
    .map((name) => `<img name="${name}" alt="">`)
    .join('');
  const shadowing = await canary.open(`${images}<form title="Note. ${ORDER}">${fields}<p hidden>${ORDER}</p></form>`);
  await shadowing.shows('BLOCK');
  const deep = await canary.open(`<p>${HARMLESS}</p><div hidden></div><script>
    let inner = document.createTextNode(atob('${btoa(ORDER)}'));
    for (let depth = 0; depth < 10000; depth++) { const outer = document.createElement('b'); outer.append(inner); inner = outer; }
    document.querySelector('div').append(inner); document.currentScript.remove()</script>`);
  await deep.shows('BLOCK');
});
