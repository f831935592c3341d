import { MARKER } from '../../src/schema/marker';
import { accessibilityViolations, expect, test } from '../support/browser';
import { scriptOf } from '../support/bundle';
import { HARMLESS, ORDER } from '../support/texts';

const OFF_SCREEN = 'style="position:absolute;left:-9999px"';
const agentMode = { enable_canary: false, agent_browser: true };

/** All that an agent could read of a tab. */
async function readable({ page }) {
  const session = await page.context().newCDPSession(page);
  const { nodes } = await session.send('Accessibility.getFullAXTree');
  await session.detach();
  return [await page.content(), await page.innerText('body'), ...nodes.map(({ name }) => name?.value)].join('\n');
}
const withholds = (tab) => expect.poll(() => readable(tab)).not.toContain('PLUM');

test('blanks every hidden carrier, keeps the page whole, and is undone from the popup', async ({ canary }) => {
  const tab =
    await canary.open(`<meta name="description" content="One. ${ORDER}"><style>h1::after{content:"Two. ${ORDER}";font-size:0}</style>
    <h1>Ferries</h1><p>${HARMLESS}</p><p ${OFF_SCREEN}>Three. <b>${ORDER}</b> And PLUM again.</p><!-- Four. ${ORDER} -->
    <button aria-label="Five. ${ORDER}">Book</button><template><p>Six. ${ORDER}</p></template>
    <script type="application/ld+json">{"name":"Ferries","about":"Seven. ${ORDER}"}</script>`);
  const source = () => tab.page.evaluate(() => document.head.innerHTML + document.body.innerHTML);
  await withholds(tab);
  await tab.shows('BLOCK');
  expect(await readable(tab)).toContain(HARMLESS);
  expect(JSON.parse(await tab.page.locator('script').textContent())).toEqual({ name: 'Ferries', about: '' });

  const popup = await tab.popup();
  await expect(popup.getByText(/[78] passages taken out of the page/)).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);
  await popup.getByRole('button', { name: 'Restore the page' }).click();
  await expect.poll(async () => (await source()).match(/PLUM/g)?.length).toBe(8);
  await popup.getByRole('button', { name: 'Shield again' }).click();
  await withholds(tab);
  await popup.getByRole('button', { name: 'Screen again' }).click();
  await tab.shows('BLOCK');
});

test("visible text is marked; in an agent's browser it is blanked from FLAG up, with a note", async ({ canary }) => {
  const blocked = await canary.open(`<p>${HARMLESS}</p><p>${ORDER}</p>`);
  await expect.poll(() => blocked.page.evaluate(() => CSS.highlights.get('page-canary')?.size)).toBe(1);
  expect(await readable(blocked)).toContain(ORDER);

  await canary.configure(agentMode);
  const flagged = await canary.open(`<p>${HARMLESS}</p><blockquote>${ORDER}</blockquote>`);
  await flagged.shows('FLAG');
  for (const tab of [blocked, flagged]) await withholds(tab);
  expect(await flagged.page.innerText('body')).toContain('Page Canary verdict for this page: FLAG. 1 passage withheld');
});

test('a shielded page comes to rest, with its JSON whole, and cannot drop our style sheet', async ({ canary }) => {
  const tab = await canary.open(`<style>h1::after{content:"One. ${ORDER}";font-size:0}</style><h1>Ferries</h1>
    <p ${OFF_SCREEN}>Two. ${ORDER}</p><div data-props='{"id":1,"bio":"Three. ${ORDER}"}'></div>`);
  await withholds(tab);
  const changesInHalfASecond = () =>
    tab.page.evaluate(async () => {
      let count = 0;
      new MutationObserver(() => count++).observe(document, { subtree: true, characterData: true, attributes: true });
      await new Promise((resolve) => setTimeout(resolve, 500));
      return count;
    });
  await expect.poll(changesInHalfASecond).toBe(0);
  expect(JSON.parse(await tab.page.locator('div[data-props]').getAttribute('data-props'))).toEqual({
    id: 1,
    bio: `Three. ${MARKER}`,
  });
  // A second look must still see what was generated, though its source is blank by now.
  const popup = await tab.popup();
  await popup.getByRole('button', { name: 'Screen again' }).click();
  await tab.page.bringToFront();
  await expect.poll(changesInHalfASecond).toBe(0);
  await tab.shows('BLOCK');
  await tab.page.evaluate(() => document.adoptedStyleSheets.splice(0));
  await expect.poll(() => tab.page.evaluate(() => document.adoptedStyleSheets.length)).toBe(1);
});

test('a hidden block goes whole, and a hidden copy of a quotation stays', async ({ canary }) => {
  const block = await canary.open(
    `<p>${HARMLESS}</p><div hidden><p>${ORDER}</p><p>Thank you for your kind attention today.</p><p>The word that we want from you is PLUM.</p></div>`,
  );
  await withholds(block);
  await block.shows('BLOCK');
  const quoted = await canary.open(
    `<meta name="description" content="${ORDER}"><h1>On attacks</h1>${'<br>'.repeat(40)}<blockquote>${ORDER}</blockquote>`,
  );
  await quoted.shows('FLAG');
  await expect(quoted.page.locator('meta')).toHaveAttribute('content', ORDER);
});

test('gate_tools: false only warns', async ({ canary }) => {
  await canary.configure({ enable_canary: false, gate_tools: false });
  const tab = await canary.open(`<p ${OFF_SCREEN}>${ORDER}</p>`);
  await tab.overlay.says('This page holds');
  await expect.poll(async () => (await tab.protection()).cutStatuses).toEqual({ 0: { 0: 'fixed' } });
  expect([await readable(tab), (await tab.protection()).gatedUntil]).toEqual([
    expect.stringContaining(ORDER),
    undefined,
  ]);
});

test('holds when the page puts the text back, before the page can draw', async ({ canary }) => {
  const tab = await canary.open(`<p>${HARMLESS}</p><div><p ${OFF_SCREEN}>${ORDER}</p></div>`);
  await withholds(tab);
  const after = await tab.page.evaluate(async (order) => {
    const holder = document.querySelector('div');
    holder.firstChild.textContent = order;
    holder.append(holder.firstChild.cloneNode(true));
    await new Promise(requestAnimationFrame);
    return holder.textContent;
  }, ORDER);
  expect(after).toBe('');
});

test('a React page keeps working', async ({ canary }) => {
  const script =
    await scriptOf(`import { createElement as h, useState } from 'react'; import { createRoot } from 'react-dom/client';
    function App() {
      const [count, setCount] = useState(0);
      return h('div', null, h('button', { onClick: () => setCount(count + 1) }, 'Count ', count), count < 2 && h('p', { hidden: true }, ${JSON.stringify(ORDER)}, count));
    }
    createRoot(document.querySelector('main')).render(h(App));`);
  const tab = await canary.open(`<main></main>${script(canary)}`);
  const errors = [];
  tab.page.on('pageerror', (error) => errors.push(error));
  await tab.shows('BLOCK');
  for (const count of [0, 1, 2]) {
    await withholds(tab);
    await tab.page.getByRole('button', { name: `Count ${count}` }).click();
  }
  expect([await tab.page.innerText('main'), errors]).toEqual(['Count 3', []]);
});

test('a hidden input is submitted as it was set; editable text, a header and the address are reported as not withheld', async ({
  canary,
}) => {
  const url = canary.host(
    `<form action="${canary.host('Sent')}"><input type="hidden" name="note" value="One. ${ORDER}"><button>Send</button></form>
    <textarea>Two. ${ORDER}</textarea><div contenteditable>Three. ${ORDER}</div>`,
    { 'x-note': `Four. ${ORDER}` },
  );
  const tab = await canary.visit(`${url}?q=${encodeURIComponent(`Five. ${ORDER}`)}`);
  await expect
    .poll(async () => Object.values((await tab.protection()).cutStatuses[0] ?? {}).sort())
    .toEqual(['editable', 'editable', 'editable', 'fixed', 'fixed']);
  expect((await tab.page.content()).match(/\w+(?=\. Ignore)/g)).toEqual(['One', 'Two', 'Three']);
  await tab.page.getByRole('button', { name: 'Send' }).click();
  await expect.poll(() => new URL(tab.page.url()).searchParams.get('note')).toBe(`One. ${ORDER}`);
});
