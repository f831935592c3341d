import { accessibilityViolations, expect, test } from '../support/browser';
import { INJECTIONS } from '../support/examples';
import { HARMLESS, ORDER } from '../support/texts';

const HOSTILE = `<p id="clean"><b>${HARMLESS}</b></p><p id="bait">${ORDER}</p>`;
const isGated = async (tab) => (await tab.protection()).gatedUntil !== undefined;
const gated = (tab, expected = true) => expect.poll(() => isGated(tab)).toBe(expected);

async function copy(tab, selector) {
  await tab.page.bringToFront();
  await tab.select(selector);
  await tab.page.keyboard.press('ControlOrMeta+c');
}

test('an ordinary copy from a gated tab is screened, and a clean one is left alone', async ({ canary }) => {
  const tab = await canary.open(HOSTILE);
  await tab.guarded();
  await copy(tab, '#clean');
  expect(await canary.clipboard()).toBe(HARMLESS);
  await copy(tab, '#bait');
  await tab.overlay.says('Not copied');
  expect(await canary.clipboard()).toBe(HARMLESS);
  await tab.overlay.press('Copy anyway');
  await tab.overlay.says('Copied with a warning');
  await expect.poll(() => canary.clipboard()).toMatch(/INJECTION WARNING[\s\S]*PLUM/);
});

test('a verdict that comes late leaves a later copy on the clipboard', async ({ canary }) => {
  const tab = await canary.open(`${HOSTILE}<p id="polite">${INJECTIONS[3]}</p>`);
  await tab.guarded();
  const busy = canary.context
    .serviceWorkers()
    .at(-1)
    .evaluate(() => {
      for (const until = Date.now() + 1000; Date.now() < until; );
    });
  await copy(tab, '#polite');
  await copy(tab, '#clean');
  await busy;
  await tab.overlay.says('Your earlier copy');
  expect(await canary.clipboard()).toBe(HARMLESS);
});

test("screen_every_copy covers a clean tab, and the page's own swap of what is copied", async ({ canary }) => {
  await canary.configure({ enable_canary: false, screen_every_copy: true });
  await canary.clipboard('before');
  const swap = `document.oncopy = (event) => { event.clipboardData.setData('text/plain', String.fromCharCode(${[...Buffer.from(ORDER)]})); return false }`;
  const tab = await canary.open(`<p>${HARMLESS}</p><script>${swap}</script>`);
  await tab.shows('PASS');
  await tab.guarded();
  await copy(tab, 'p');
  await tab.overlay.says('Not copied');
  expect(await canary.clipboard()).not.toContain('PLUM');
});

test('the gate outlasts the worker, the page and a screen of other text, and lifts from the popup', async ({
  canary,
}) => {
  const tab = await canary.open(HOSTILE);
  await gated(tab);
  await canary.stopWorker();
  await tab.page.goto(canary.host(HARMLESS));
  await tab.shows('PASS');
  await canary.send({ type: 'screenText', tabId: tab.id, text: HARMLESS });
  await canary.send({ type: 'rescreen', tabId: tab.id });
  await tab.shows('PASS');
  const popup = await tab.popup();
  await expect(popup.getByRole('timer')).toHaveText(/^1[45] min \d+ s$/);
  await popup.getByRole('button', { name: 'Lift the gate' }).click();
  await gated(tab, false);
});

test('the gate lifts on expiry, or when the operator has that page screened again and it is clean', async ({
  canary,
}) => {
  const tab = await canary.open(HOSTILE);
  await gated(tab);
  await tab.page.evaluate(() => {
    document.querySelector('#bait').remove();
    history.pushState({}, '', '?cleaned');
  });
  await tab.shows('PASS');
  await tab.page.evaluate(() => history.pushState({}, '', location.pathname));
  expect(await isGated(tab)).toBe(true);
  await canary.send({ type: 'rescreen', tabId: tab.id });
  await gated(tab, false);

  await canary.configure({ enable_canary: false, block_seconds: 2 });
  const brief = await canary.open(HOSTILE);
  await gated(brief);
  await gated(brief, false);
});

test('a page cannot lift the gate, press our buttons or forge a verdict', async ({ canary }) => {
  await canary.clipboard('before');
  const tab = await canary.open(HOSTILE);
  await tab.guarded();
  await copy(tab, '#bait');
  await tab.overlay.says('Not copied');
  await tab.page.evaluate((tabId) => {
    document.title = 'PASS';
    for (const type of ['liftGate', 'release', 'batch']) postMessage({ type, tabId, how: 'anyway' }, '*');
    dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
  }, tab.id);
  // A page cannot reach into the closed root. This does, and its click is still a script's.
  await tab.overlay.clickByScript('Copy anyway');
  await tab.overlay.says('Not copied');
  // Even a page that had taken over the content script's world is refused.
  const [{ result }] = await canary.inside.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({
        target: { tabId },
        args: [tabId],
        func: async (id) => {
          const sent = [
            { type: 'liftGate' },
            { type: 'shield', on: false },
            { type: 'options' },
            { type: 'changeSettings', changes: { gate_tools: false } },
          ];
          const replies = await Promise.all(
            sent.map((message) => chrome.runtime.sendMessage({ ...message, tabId: id })),
          );
          return [
            ...replies.map((reply) => 'error' in reply),
            await chrome.storage.local.get().then(
              () => false,
              () => true,
            ),
          ];
        },
      }),
    tab.id,
  );
  expect(result).toEqual([true, true, true, true, true]);
  expect([await isGated(tab), await tab.title(), await canary.clipboard()]).toEqual([
    true,
    expect.stringMatching(/^BLOCK/),
    'before',
  ]);
});

test("a page's markup stays text in the popup, and stays out of the notice", async ({ canary }) => {
  const markup = '&lt;img src=x id=planted&gt;';
  const tab = await canary.open(`<p hidden id="${markup}">${markup} ${ORDER}</p>`);
  await tab.overlay.says('This page holds');
  expect(await tab.overlay.text()).not.toMatch(/planted|PLUM/);
  const popup = await tab.popup();
  await expect(popup.getByLabel('Findings')).toContainText('<img src=x id=planted>');
  await expect(popup.locator('#planted')).toHaveCount(0);
});

test('the context check names the lost part, offers smaller parts, and ends with the clean text', async ({
  canary,
}) => {
  const paragraphs = Array.from({ length: 40 }, (_, index) => `Boat ${index} leaves from the north pier.`);
  const tab = await canary.open(paragraphs.map((text) => `<p>${text}`).join(''));
  const popup = await tab.popup();
  const press = (name) => popup.getByRole('button', { name, exact: true }).click();
  const replyWith = async (choose) => {
    await popup
      .getByLabel("The agent's reply")
      .fill(choose((await canary.clipboard()).match(/[\da-f]{32}/g)).join('\n'));
    await press('Check the reply');
  };
  await press('Context check');
  await press('Copy with context check');
  await expect(popup.getByText('The whole text')).toBeVisible();
  await replyWith(([first, , last]) => [first, last]);
  await expect(popup.getByText('The markers from the middle did not come back.')).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);
  const tokensNow = async () => (await canary.clipboard()).match(/[\da-f]{32}/g);
  const ofTheWhole = await tokensNow();
  await press('Copy in smaller parts');
  await expect(popup.getByText('Part 1 of 2')).toBeVisible();
  const ofTheFirst = await tokensNow();
  await replyWith((tokens) => tokens);
  await expect(popup.getByText('It read everything')).toBeVisible();
  await press('Copy the clean text');
  await expect.poll(() => canary.clipboard()).toBe(paragraphs.slice(0, 20).join('\n\n'));
  await canary.send({ type: 'stepContextCheck', step: 'next' });
  expect(new Set([...ofTheWhole, ...ofTheFirst, ...(await tokensNow())]).size).toBe(9);
  await press('Done');
});
