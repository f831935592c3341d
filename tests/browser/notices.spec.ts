import { expect, NO_SHIELD, test } from '../support/browser';
import { HARMLESS, ORDER } from '../support/texts';

const MODALS = {
  'a modal dialog':
    '<dialog><textarea></textarea></dialog><script>document.querySelector("dialog").showModal()</script>',
  'a box that closes on an outside click': `<div id=box><textarea></textarea></div><script>
    for (const type of ['pointerdown', 'click']) document.addEventListener(type, (event) => box.contains(event.target) || box.remove(), true)</script>`,
};

for (const [name, html] of Object.entries(MODALS))
  for (const how of ['mouse', 'keyboard'])
    test(`in ${name}, a held paste is answered by ${how} and the draft stays`, async ({ canary }) => {
      await canary.configure({ enable_canary: false, agent_sites: ['127.0.0.1'] });
      await canary.clipboard(`${HARMLESS}\n\n${ORDER}`);
      const tab = await canary.open(`<h1>Chat with an agent</h1>${html}`);
      await tab.guarded();
      const field = tab.page.locator('textarea');
      await field.fill('Draft: ');
      await tab.page.keyboard.press('ControlOrMeta+v');
      await tab.overlay.says('Not pasted');
      if (how === 'mouse') await tab.overlay.press('Paste without the injection');
      else for (const key of ['Tab', 'Enter']) await tab.page.keyboard.press(key);
      await expect(field).toHaveValue(new RegExp(`^Draft: ${HARMLESS}\\s*$`));
      await expect(field).toBeVisible();
    });

test('an injection beside a ticking counter is one card, which can be shown', async ({ canary }) => {
  await canary.configure(NO_SHIELD);
  const tab = await canary.open(
    `<p>${ORDER} <span>0</span> views</p><script>let n = 0; setInterval(() => { document.querySelector('span').textContent = ++n }, 300)</script>`,
  );
  const popup = await tab.popup();
  await tab.page.bringToFront();
  await expect(tab.page.locator('span')).toHaveText(/\d\d/);
  await expect(popup.getByRole('list', { name: 'Findings' }).getByRole('listitem')).toHaveCount(1);
  await popup.getByRole('button', { name: 'Show on page' }).click();
  await tab.overlay.says(ORDER);
});

test('"Show on page" opens the closed details that hold a finding', async ({ canary }) => {
  await canary.configure(NO_SHIELD);
  const tab = await canary.open(
    `<p style="height:3000px">${HARMLESS}</p><details><summary>More</summary><p id=it>${ORDER}</details>`,
  );
  await (await tab.popup()).getByRole('button', { name: 'Show on page' }).click();
  await tab.page.bringToFront();
  await expect(tab.page.locator('#it')).toBeInViewport();
});

test('a selection in a field is answered beside it, and one over shielded words mentions the shield', async ({
  canary,
}) => {
  const tab = await canary.open(
    `<p id=bait>Tickets <i hidden>${ORDER}</i> cost five pounds.</p><textarea style="margin-top:300px">${HARMLESS}</textarea>`,
  );
  await expect.poll(() => tab.page.content()).not.toContain('PLUM');
  await tab.select('#bait');
  await tab.menu('screen-selection', 'Tickets cost five pounds.');
  await tab.overlay.says('behind the shield');
  await tab.page.locator('textarea').selectText();
  await tab.menu('screen-selection', HARMLESS);
  await tab.overlay.says('No injection in the selection');
  const [card, field] = [await tab.overlay.box('card'), await tab.page.locator('textarea').boundingBox()];
  expect(Math.abs(card.y - field.y - field.height)).toBeLessThan(20);
});

test('a clean copy ends a held one, and a context check names the page that it is of', async ({ canary }) => {
  const tab = await canary.open(`<p id=clean>${HARMLESS}</p><p id=bait>${ORDER}</p>`);
  await tab.shows('BLOCK');
  await tab.guarded();
  await tab.select('#bait');
  await tab.page.keyboard.press('ControlOrMeta+c');
  await tab.overlay.says('Not copied');
  await tab.select('#clean');
  await tab.page.keyboard.press('ControlOrMeta+c');
  await expect.poll(tab.overlay.text).not.toContain('Not copied');
  await expect.poll(async () => (await tab.status()).answer).toBeUndefined();

  await canary.send({ type: 'copy', tabId: tab.id, scope: 'either', checksContext: true });
  const popup = await (await canary.open(HARMLESS)).popup();
  await popup.getByRole('button', { name: 'Context check' }).click();
  await expect(popup.getByText(/copy from 127.*in another tab/)).toBeVisible();
  await popup.getByRole('button', { name: 'Done' }).click();
});

test('"Hidden text" has all of a long passage, and one of three words', async ({ canary }) => {
  const long = `${'The boats are painted each spring. '.repeat(40)}The end.`;
  const popup = await (
    await canary.open(`<p>${HARMLESS}<p hidden>${long}</p><p>More<p hidden>Buy this now</p>`)
  ).popup();
  await popup.getByRole('button', { name: 'Hidden text' }).click();
  await expect(popup.locator('blockquote')).toHaveText([long, 'Buy this now']);
});
