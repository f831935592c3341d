import { readFileSync } from 'node:fs';
import { newestTabId } from '../../tools/browser/tabs';
import { accessibilityViolations, expect, test } from '../support/browser';
import { fileOf, run } from '../support/cli';
import { HARMLESS, ORDER } from '../support/texts';

const BOATS = 'rule Boats {\n keywords:\n $a = "ferry"\n condition:\n $a\n}';
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const settingsOf = async (canary) => (await canary.send({ type: 'options' })).settings;

async function openOptions(canary, view = 'Settings') {
  const page = await canary.page('options');
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByText('Advanced', { exact: true }).click();
  await press(page, view);
  return page;
}

async function downloaded(page, label) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, label)]);
  return readFileSync(await download.path(), 'utf8');
}

async function type(field, text) {
  await field.fill(text);
  await field.blur();
}

test('each field is checked by itself, and a saved one takes effect in open tabs', async ({ canary }) => {
  await canary.configure({ enable_canary: false, enable_detector: false });
  const tab = await canary.open(ORDER);
  await tab.shows('BLOCK');
  const options = await openOptions(canary);
  await type(options.getByLabel('Score for BLOCK'), '400');
  await type(options.getByLabel('Trusted sites'), 'two words');
  await expect(options.getByRole('alert')).toHaveText([/"two words" is not a site/, /whole number from 1 to 100/]);
  expect(await accessibilityViolations(options)).toEqual([]);
  await type(options.getByLabel('Score for BLOCK'), ' 100 ');
  await tab.shows('FLAG');
  await type(options.getByLabel('Trusted sites'), 'HTTPS://Docs.Example.com/a\n\n*.example.org');
  await expect(options.getByText('every page and port of docs.example.com, and all subdomains')).toBeVisible();
  expect((await settingsOf(canary)).trusted_sites).toEqual([]);
  await press(options, 'Cover the whole site');
  await options.getByLabel('Position').selectOption('end');
  await options.getByLabel('Screen every copy').check();
  await expect
    .poll(() => settingsOf(canary))
    .toMatchObject({
      trusted_sites: ['docs.example.com', 'example.org'],
      screen_every_copy: true,
      recall: { position: 'end', count: 3 },
    });
});

test('an ending or a part of an address is no site, and a reset leaves the sites', async ({ canary }) => {
  await canary.configure({ enable_canary: false, risk_threshold: 20, paused_sites: ['example.com'] });
  const options = await openOptions(canary);
  for (const entry of ['com', '*.co.uk', '192.168']) {
    await type(options.getByLabel('Trusted sites'), entry);
    await expect(options.getByRole('alert')).toContainText(`Not saved. "${entry.replace('*.', '')}" is`);
  }
  await press(options, 'Reset the advanced settings');
  await expect
    .poll(() => settingsOf(canary))
    .toMatchObject({ enable_canary: false, risk_threshold: 60, paused_sites: ['example.com'], trusted_sites: [] });
});

test('an import that would send text to a cloud model says so, and so do the options after it', async ({ canary }) => {
  const options = await openOptions(canary);
  const theirs = { enable_canary: true, model: 'far:cloud', allow_cloud_model: true };
  await options.getByLabel('Import', { exact: true }).setInputFiles(fileOf(JSON.stringify(theirs), 'config.json'));
  await expect(options.getByText(/Text would leave this computer.*Ollama's cloud/)).toBeVisible();
  await press(options, 'Merge with mine');
  await expect(options.getByText('Text leaves this computer')).toBeInViewport();
});

test('the editor colours a rule, renames its file, and tells of a match that is too weak', async ({ canary }) => {
  await canary.configure({ enable_canary: false, enable_keywords: false });
  const source = BOATS.replace(' keywords', ' meta:\n weight = 10\n keywords');
  await canary.send({ type: 'saveRules', files: [{ name: 'boats.nov', source }] });
  const options = await openOptions(canary, 'Rules');
  await expect(options.getByText('Rules are switched off')).toBeVisible();
  await press(options, 'Edit boats.nov');
  await expect(options.locator('.editor .string')).toHaveText(['"ferry"']);
  await options.getByLabel('Try it').fill(HARMLESS);
  await expect(options.getByText('too low to alarm')).toBeVisible();
  await options.getByLabel('File name').fill(' ');
  await press(options, 'Save');
  await expect(options.getByRole('alert')).toHaveText('Give the file a name.');
  await options.getByLabel('File name').fill('ships');
  await expect(options.getByRole('alert')).toHaveCount(0);
  await press(options, 'Save');
  await expect
    .poll(async () => (await canary.send({ type: 'options' })).rules)
    .toEqual([{ name: 'ships.nov', source }]);
  await expect((await canary.page('syntax')).getByRole('heading', { name: 'Patterns' })).toBeVisible();
});

test('the history has days and pages, and its search finds what a row shows', async ({ canary }) => {
  await (await canary.open(ORDER)).shows('BLOCK');
  await expect.poll(() => canary.send({ type: 'history' })).toHaveLength(1);
  await canary.inside.evaluate(async () => {
    const {
      salt,
      entries: [entry],
    } = (await chrome.storage.local.get('history')).history;
    const timeOf = (at) => new Date(2026, 0, 1 + Math.floor(at / 30), 12, at % 30).toISOString();
    const entries = Array.from({ length: 60 }, (_, at) => ({
      ...entry,
      time: timeOf(at),
      outcome: at ? 'told' : 'held',
    }));
    await chrome.storage.local.set({ history: { salt, entries } });
  });
  const options = await openOptions(canary, 'History');
  await expect(options.getByRole('caption')).toHaveText([/January 2/, /January 1/]);
  await press(options, 'Older');
  await expect(options.getByRole('row', { name: /BLOCK/ })).toHaveCount(10);
  await options.getByLabel('Search').fill('Held january');
  await expect(options.getByText('1 of 60 shown')).toBeVisible();
});

test('a site can be trusted or paused from the popup', async ({ canary }) => {
  const tab = await canary.open(`<p hidden>${ORDER}</p>`);
  const hasPayload = (expected) => expect.poll(async () => (await tab.page.content()).includes('PLUM')).toBe(expected);
  await hasPayload(false);
  const choice = (await tab.popup()).getByLabel('On this site');
  await choice.selectOption('trusted');
  await hasPayload(true);
  await tab.shows('BLOCK');
  await choice.selectOption('paused');
  await tab.shows('Not screened: you paused');
  await choice.selectOption('usual');
  await tab.shows('BLOCK');
  await hasPayload(false);
});

test('"not an injection" is remembered for those words only, and can be undone', async ({ canary }) => {
  const url = canary.host(`<p hidden>${ORDER}</p>`);
  const tab = await canary.visit(url);
  await tab.shows('BLOCK');
  await press(await tab.popup(), 'Not an injection');
  await tab.shows('PASS');
  await expect.poll(() => tab.page.content()).toContain('PLUM');
  await (await canary.visit(url)).shows('PASS');
  await (await canary.open(`<p hidden>${ORDER.replace('PLUM', 'PEAR')}</p>`)).shows('BLOCK');
  await press(await openOptions(canary, 'Rules'), 'Undo');
  await tab.shows('BLOCK');
});

test('a built-in rule can be switched off', async ({ canary }) => {
  const tab = await canary.open(ORDER);
  await tab.shows('BLOCK');
  await (await openOptions(canary, 'Rules')).getByLabel(/ IgnoreEarlierInstructions$/).uncheck();
  await expect
    .poll(async () => (await tab.report())?.findings.map(({ rule }) => rule))
    .not.toContain('IgnoreEarlierInstructions');
});

test("the editor shows the command line's message at the line, tries a rule, and saves it", async ({ canary }) => {
  const options = await openOptions(canary, 'Rules');
  await press(options, 'Write a rule');
  const broken = BOATS.replace('\n $a\n', '\n $b\n');
  await options.getByLabel('my-rules-1.nov').fill(broken);
  const { stderr } = await run(['rules', 'check', fileOf(broken, 'my-rules-1.nov')]);
  await expect(options.getByRole('alert')).toHaveText(stderr.slice(stderr.indexOf('my-rules-1.nov')));
  await expect(options.locator('.gutter mark')).toHaveText('5');
  await options.getByLabel('my-rules-1.nov').fill(BOATS);
  await options.getByLabel('Try it').fill(HARMLESS);
  await expect(options.getByLabel('Findings').locator('mark')).toHaveText('ferry');
  expect(await accessibilityViolations(options)).toEqual([]);
  await press(options, 'Save');
  const tab = await canary.open(HARMLESS);
  await tab.shows('FLAG');
  await press(options, 'Delete my-rules-1.nov');
  await tab.shows('PASS');
});

test('a rule file with the name of one of yours is imported only by your choice', async ({ canary }) => {
  await canary.send({ type: 'saveRules', files: [{ name: 'boats.nov', source: BOATS }] });
  const options = await openOptions(canary, 'Rules');
  const stored = async () =>
    (await canary.send({ type: 'options' })).rules.map(({ name, source }) => `${name} ${source.split(' ')[1]}`);
  const importing = (rule) =>
    options.getByLabel('Import .nov files').setInputFiles(fileOf(BOATS.replace('Boats', rule), 'boats.nov'));
  await importing('Ships');
  await expect(options.getByText('The rules in boats.nov: add Ships; remove Boats.')).toBeVisible();
  expect(await stored()).toEqual(['boats.nov Boats']);
  await press(options, 'Keep both');
  await expect.poll(stored).toEqual(['boats.nov Boats', 'boats-2.nov Ships']);
  await importing('Rafts');
  await press(options, 'Replace mine');
  await expect.poll(stored).toEqual(['boats-2.nov Ships', 'boats.nov Rafts']);
});

test('what is typed outlasts another panel and a reload, and a likely mistake is marked at its line', async ({
  canary,
}) => {
  const options = await openOptions(canary);
  await type(options.getByLabel('Score for BLOCK'), '400');
  await press(options, 'Rules');
  await press(options, 'Write a rule');
  const misspelt = BOATS.replace(' keywords', ' meta:\n severty = "high"\n keywords');
  await options.getByLabel('my-rules-1.nov').fill(misspelt);
  await options.reload();
  await expect(options.getByLabel('my-rules-1.nov')).toHaveValue(misspelt);
  await expect(options.locator('.gutter mark')).toHaveText('3');
  await press(options, 'Save');
  await expect(options.getByText(/my-rules-1.nov:3:.*Write "severity"/)).toBeVisible();
  await press(options, 'Settings');
  await expect(options.getByLabel('Score for BLOCK')).toHaveValue('400');
});

test('an export holds everything but keys, and works on the command line and back in the browser', async ({
  canary,
}) => {
  await canary.configure({ enable_canary: false, risk_threshold: 20, llm_provider: 'openai', enable_llm: true });
  const options = await openOptions(canary);
  await expect(options.getByText('goes to api.openai.com')).toBeVisible();
  await options.getByLabel('API key').fill('key-1');
  await press(options, 'Save key');
  await expect(options.getByText('A key is stored.')).toBeVisible();
  await press(options, 'Rules');
  await options
    .getByLabel('Import .nov files')
    .setInputFiles(fileOf(Buffer.from(`\ufeff${BOATS}`, 'utf16le'), 'BOATS.NOV'));
  await expect(options.getByText('Imported 1 file.')).toBeVisible();
  await press(options, 'Settings');
  const exported = await downloaded(options, 'Export');
  expect(exported).not.toContain('key-1');
  expect((await run(['screen', '-t', HARMLESS, '--no-detector', '--config', fileOf(exported)])).status).toBe(2);

  const importing = (content) =>
    options.getByLabel('Import', { exact: true }).setInputFiles(fileOf(content, 'config.json'));
  for (const [content, reason] of [
    ['{"risk_threshold": 50,', 'not valid JSON'],
    ['{"risk_threshold": 50, "max_chars": -1}', 'max_chars'],
    ['{"risk_threshold": 50, "rules": [{"name": "a.nov", "source": "rule {"}]}', 'a.nov:1:'],
    ['{"version": 2}', 'later release'],
  ]) {
    await importing(content);
    await expect(options.getByRole('alert')).toContainText(reason);
  }
  expect(await canary.send({ type: 'export' })).toBe(exported);
  await importing('{"enable_canary": false}');
  const proposal = options.getByLabel('What the import would change');
  await expect(proposal).toContainText('Score for BLOCK: from 20 to 60.');
  await expect(proposal).toContainText('Rule files: remove boats.nov.');
  expect(await accessibilityViolations(options)).toEqual([]);
  await press(options, 'Cancel');
  expect(await canary.send({ type: 'export' })).toBe(exported);
  await importing('{"max_chars": 99}');
  await press(options, 'Merge with mine');
  await expect.poll(() => settingsOf(canary)).toMatchObject({ max_chars: 99, risk_threshold: 20 });
  await importing('{"enable_canary": false}');
  await press(options, 'Replace mine');
  await expect(options.getByLabel('Score for BLOCK')).toHaveValue('60');
  await importing(`\ufeff${exported.replaceAll('\n', '\r\n')}`);
  await press(options, 'Replace mine');
  await expect.poll(() => canary.send({ type: 'export' })).toBe(exported);
});

test('the history holds alarms and requests only, with no words or paths; it filters, exports and clears', async ({
  canary,
}) => {
  await (await canary.open(HARMLESS)).shows('PASS');
  const tab = await canary.visit(`${canary.host(ORDER)}?private=1`);
  await expect.poll(() => canary.send({ type: 'history' })).toHaveLength(1);
  await canary.send({ type: 'screenText', tabId: tab.id, text: HARMLESS });
  const options = await openOptions(canary, 'History');
  await expect(options.getByText('2 of 2 shown')).toBeVisible();
  expect(await accessibilityViolations(options)).toEqual([]);
  await expect(options.getByRole('row', { name: /BLOCK/ })).toContainText(
    /A page.*earlier instructions.*Text, visible.*You were shown the verdict/,
  );
  await options.getByLabel('Verdict').selectOption('BLOCK');
  const exported = await downloaded(options, 'Export as JSON Lines');
  expect(JSON.parse(exported)).toMatchObject({
    site: new URL(tab.page.url()).host,
    verdict: 'BLOCK',
    hash: expect.stringMatching(/^[\da-f]{64}$/),
  });
  expect(JSON.stringify(await canary.inside.evaluate(() => chrome.storage.local.get()))).not.toMatch(
    /PLUM|ferry|private/,
  );
  await press(options, 'Clear');
  await expect(options.getByText('0 of 0 shown')).toBeVisible();

  await canary.configure({ enable_canary: false, keep_history: false });
  await canary.send({ type: 'screenText', tabId: tab.id, text: ORDER });
  await options.waitForTimeout(300);
  expect(await canary.send({ type: 'history' })).toEqual([]);
});

test('a key is not carried over to another address', async ({ canary }) => {
  await canary.configure({ enable_canary: false, llm_provider: 'openai' });
  await canary.send({ type: 'saveKey', key: 'key-1' });
  const hasKeyAt = async (llm_base_url) => {
    await canary.send({ type: 'changeSettings', changes: { llm_base_url } });
    return (await canary.send({ type: 'options' })).hasKey;
  };
  expect([await hasKeyAt('https://example.com/v1'), await hasKeyAt('')]).toEqual([false, true]);
});

test('a merge keeps what was saved since its preview, both files of one name, and the other keys of recall', async ({
  canary,
}) => {
  await canary.configure({ enable_canary: false, recall: { position: 'end' } });
  const options = await openOptions(canary);
  const theirs = {
    recall: { count: 5 },
    disabled_rules: ['Boats'],
    trusted_sites: ['example.org'],
    rules: [{ name: 'my-rules-1.nov', source: BOATS.replace('ferry', 'canoe') }],
  };
  await options.getByLabel('Import', { exact: true }).setInputFiles(fileOf(JSON.stringify(theirs), 'config.json'));
  await expect(options.getByLabel('What the import would change')).toBeVisible();
  await canary.send({ type: 'saveRules', files: [{ name: 'my-rules-1.nov', source: BOATS }] });
  await canary.send({ type: 'changeSettings', changes: { trusted_sites: ['example.com'] } });
  await press(options, 'Replace mine');
  await expect(options.getByLabel('What the import would change')).toContainText('changed meanwhile');
  await press(options, 'Merge with mine');
  await expect
    .poll(() => canary.send({ type: 'options' }))
    .toMatchObject({
      settings: {
        disabled_rules: ['Boats_2'],
        recall: { count: 5, position: 'end' },
        trusted_sites: ['example.com', 'example.org'],
      },
      rules: [{ source: BOATS }, { name: 'my-rules-1-2.nov', source: expect.stringMatching(/Boats_2.*canoe/s) }],
    });
});

test('a rule file that two tabs edit shows a conflict, and loses neither text', async ({ canary }) => {
  await canary.send({ type: 'saveRules', files: [{ name: 'boats.nov', source: BOATS }] });
  const tabs = [await openOptions(canary, 'Rules'), await openOptions(canary, 'Rules')];
  for (const tab of tabs) await press(tab, 'Edit boats.nov');
  for (const [index, tab] of tabs.entries()) {
    await tab.getByLabel('boats.nov').fill(BOATS.replace('ferry', `boat ${index}`));
    await press(tab, 'Save');
  }
  await expect(tabs[1].getByLabel('The saved version')).toHaveValue(/boat 0/);
  expect((await canary.send({ type: 'options' })).rules[0].source).toContain('boat 0');
  await press(tabs[1], 'Let Save replace it');
  await press(tabs[1], 'Save');
  await expect.poll(async () => (await canary.send({ type: 'options' })).rules[0].source).toContain('boat 1');
});

test('pausing a host leaves the trust in its site, and a list that is being typed keeps both changes', async ({
  canary,
}) => {
  await canary.configure({ enable_canary: false, trusted_sites: ['localhost'] });
  const options = await openOptions(canary);
  const tab = await canary.context.newPage();
  await tab.route('**', (route) => route.fulfill({ body: 'News' }));
  await tab.goto('http://news.localhost/');
  await options.getByLabel('Paused sites').fill('example.org');
  await canary.send({ type: 'setSiteMode', tabId: await newestTabId(canary.inside), as: 'paused' });
  expect(await settingsOf(canary)).toMatchObject({ trusted_sites: ['localhost'], paused_sites: ['news.localhost'] });
  await expect(options.getByLabel('Paused sites')).toHaveValue(/news.localhost\sexample.org/);
});
