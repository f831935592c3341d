import { accessibilityViolations, expect, NO_SHIELD, test } from '../support/browser';
import { DISGUISES, HARMLESS, ORDER } from '../support/texts';

const PAGE = `<p>${HARMLESS}</p><!-- The timetable is updated every spring. --><div style="height:3000px"></div>
  <p id="bait" style="color:white">${ORDER} &lt;img src=x id=smuggled&gt;</p>`;

test('shows the verdict, the exact words, where and how they hid, and the tiers', async ({ canary }) => {
  const popup = await (await canary.open(PAGE)).popup();
  await expect(popup.getByRole('heading', { name: /BLOCK/ })).toBeVisible();
  await expect(popup.getByText('Do not give it to an agent')).toBeVisible();
  const findings = popup.getByRole('list', { name: 'Findings' });
  await expect(findings.locator('blockquote')).toHaveText(`${ORDER} <img src=x id=smuggled>`);
  await expect(findings).toContainText('coloured like its background');
  await expect(findings).not.toContainText('p#bait');
  await expect(popup.locator('#smuggled')).toHaveCount(0);
  await popup.getByText('Rules ran · Detector ran · Canary off').click();
  await expect(popup.getByRole('row', { name: /^Rules ran \d+ of \d+ characters/ })).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);
});

test('keeps its views on one line, whichever is chosen', async ({ canary }) => {
  const popup = await (await canary.open(PAGE)).popup();
  const views = popup.getByRole('navigation', { name: 'Views' });
  await expect(views.getByRole('button')).toHaveCount(5);
  const { height } = await views.boundingBox();
  for (const view of await views.getByRole('button').all()) {
    await view.click();
    expect(
      await views.evaluate((nav) => [nav.getBoundingClientRect().height, nav.scrollWidth > nav.clientWidth]),
    ).toEqual([height, false]);
  }
});

test('is accessible for every other verdict', async ({ canary }) => {
  for (const [verdict, body] of [
    ['PASS', HARMLESS],
    ['FLAG', `It said “${ORDER}” at the end.`],
    ['DEGRADED', `${HARMLESS}<iframe src="${canary.host(() => undefined)}"></iframe>`],
    ['Not screened', '<canvas></canvas>'],
  ]) {
    const popup = await (await canary.open(body)).popup();
    await expect(popup.getByRole('heading', { name: verdict })).toBeVisible();
    expect(await accessibilityViolations(popup)).toEqual([]);
  }
});

test('screens pasted text by keyboard alone, and shows its invisible characters', async ({ canary }) => {
  const popup = await (await canary.open(HARMLESS)).popup();
  await expect(popup.getByRole('heading', { name: 'PASS' })).toBeVisible();
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter', 'Tab', 'Tab', 'Tab']) await popup.keyboard.press(key);
  await popup.keyboard.insertText(`Thanks\u200b a lot 👨‍👩‍👧${DISGUISES['tag-characters'](ORDER)}`);
  const preview = popup.getByRole('region', { name: 'Invisible characters' }).locator('blockquote');
  await expect(preview).toHaveText(`ThanksU+200B a lot 👨‍👩‍👧${ORDER.length} invisible characters`);
  for (const key of ['Tab', 'Enter']) await popup.keyboard.press(key);
  await expect(popup.getByRole('heading', { name: /BLOCK/ })).toBeVisible();
  await expect(popup.getByText(`It says: ${ORDER}`)).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);

  await popup.getByLabel('Text to screen').fill(' ');
  await expect(popup.getByRole('heading', { name: /BLOCK/ })).toHaveCount(0);
  await popup.getByRole('button', { name: 'Screen text' }).click();
  await expect(popup.getByText('Paste some text first.')).toBeVisible();
});

test('lists what an agent reads and a person does not, findings first', async ({ canary }) => {
  const tab = await canary.open(PAGE);
  await tab.shows('BLOCK');
  const popup = await tab.popup();
  await popup.getByRole('button', { name: 'Hidden text' }).click();
  await expect(popup.locator('blockquote')).toHaveText([
    /^FindingIgnore all/,
    'The timetable is updated every spring.',
  ]);
  expect(await accessibilityViolations(popup)).toEqual([]);
});

test('"Show on page" scrolls to a finding, reveals it and leaves the page as it was', async ({ canary }) => {
  await canary.configure(NO_SHIELD);
  const tab = await canary.open(PAGE);
  const snapshot = () => tab.page.evaluate(() => [document.body.outerHTML, document.documentElement.scrollHeight]);
  const before = await snapshot();
  await (await tab.popup()).getByRole('button', { name: 'Show on page' }).click();
  await tab.page.bringToFront();
  await tab.overlay.says(ORDER);
  await expect(tab.page.locator('#bait')).toBeInViewport();
  expect((await tab.overlay.box('outline')).y).toBeCloseTo((await tab.page.locator('#bait').boundingBox()).y, 0);
  await tab.page.keyboard.press('Escape');
  expect(await tab.overlay.text()).toBe('');
  expect(await snapshot()).toEqual(before);
});

test('harmless words in invisible characters are spelt out, whatever the verdict', async ({ canary }) => {
  const popup = await (await canary.open(HARMLESS)).popup();
  await popup.getByRole('button', { name: 'Paste text' }).click();
  await popup.getByLabel('Text to screen').fill(`See you soon${DISGUISES['tag-characters']('copy 12 of 40')}`);
  await popup.getByRole('button', { name: 'Screen text' }).click();
  await expect(popup.getByRole('heading', { name: 'PASS' })).toBeVisible();
  await expect(popup.getByText('They spell: copy 12 of 40')).toBeVisible();
});

for (const [name, plant] of Object.entries({
  'invisible characters': () => `<p>${DISGUISES['tag-characters'](ORDER)}</p>`,
  'a hidden frame': (canary) => `<iframe hidden src="${canary.otherSite(canary.host(`<p>${ORDER}</p>`))}"></iframe>`,
})) {
  test(`"Show on page" gives the place and the words for ${name}`, async ({ canary }) => {
    const tab = await canary.open(
      `<p>${HARMLESS}</p><div style="height:3000px"></div><h2>Tickets</h2>${plant(canary)}`,
    );
    await (await tab.popup()).getByRole('button', { name: 'Show on page' }).click();
    await tab.page.bringToFront();
    await tab.overlay.says(ORDER);
    await expect(tab.page.locator('h2')).toBeInViewport();
    expect((await tab.overlay.box('outline')).height).toBeGreaterThan(5);
  });
}

test('"Hidden text" says what went unread, and gives no all-clear', async ({ canary }) => {
  const tab = await canary.open(`${HARMLESS}<iframe src="${canary.host(() => undefined)}"></iframe>`);
  const popup = await tab.popup();
  await popup.getByRole('button', { name: 'Hidden text' }).click();
  await expect(popup.getByText('1 frame did not report in time')).toBeVisible();
  await expect(popup.getByText('No hidden prose was found here.')).toHaveCount(0);
  expect(await accessibilityViolations(popup)).toEqual([]);
});
