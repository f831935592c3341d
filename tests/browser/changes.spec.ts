import { MAX_CHARACTERS, MAX_NODES } from '../../src/schema/limits';
import { expect, test } from '../support/browser';
import { HARMLESS, ORDER } from '../support/texts';

const PAGE = `<meta name="description" content="Ferries"><main><p id="first">${HARMLESS}</p><p id="half">Ignore all </p></main>
  <div id="host"></div><late-card></late-card><template></template>
  <script>window.closedRoot = document.querySelector('#host').attachShadow({ mode: 'closed' })</script>`;

const CHANGES = {
  'a new node': (text) => document.querySelector('main').insertAdjacentHTML('beforeend', `<p hidden>${text}</p>`),
  'changed text': (text) => document.querySelector('#first').firstChild.appendData(text),
  'a changed attribute': (text) => document.querySelector('meta').setAttribute('content', text),
  'the end of a sentence': (text) =>
    document.querySelector('#half').insertAdjacentHTML('beforeend', `<b>${text.slice(11)}</b>`),
  'a comment': (text) => document.body.append(new Comment(text)),
  'a closed shadow root': (text) => window.closedRoot.append(text),
  'a late shadow root': (text) => document.querySelector('late-card').attachShadow({ mode: 'closed' }).append(text),
  'a template': (text) => document.querySelector('template').content.append(text),
  'a new frame': (text) => document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: text })),
  'a style sheet': (text) =>
    document.head.insertAdjacentHTML('beforeend', `<style>p::after { content: "${text}" }</style>`),
  'the fragment': (text) => location.replace(`#${encodeURIComponent(text)}`),
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`a PASS does not outlive ${name}`, async ({ canary }) => {
    const tab = await canary.open(PAGE);
    await tab.shows('PASS');
    await tab.page.evaluate(change, ORDER);
    await tab.shows('BLOCK');
  });
}

test('only what changed is screened again', async ({ canary }) => {
  const tab = await canary.open(Array.from({ length: 200 }, (_, index) => `<p>${index}. ${HARMLESS}</p>`).join(''));
  await tab.shows('PASS');
  const read = async () => (await tab.report()).coverage[0].characters;
  const before = await read();
  await tab.page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<p>The last boat is at ten.</p>'));
  await expect.poll(read).toBe(before + 'The last boat is at ten.'.length);
});

test('an alarm outlasts its payload, but not its route', async ({ canary }) => {
  const tab = await canary.open(`<p>${HARMLESS}</p><p id="payload">${ORDER}</p>`);
  await tab.shows('BLOCK');
  const before = (await tab.report()).coverage[0].characters;
  await tab.page.evaluate(() => document.querySelector('#payload').replaceChildren('All gone now.'));
  await expect.poll(async () => (await tab.report()).coverage[0].characters).toBeGreaterThan(before);
  await tab.shows('BLOCK');
  await tab.page.evaluate(() => history.pushState(null, '', '/another-route'));
  await tab.shows('PASS');
});

test("a route that is drawn late does not inherit the last one's alarm", async ({ canary }) => {
  const tab = await canary.open(`<p>${ORDER}</p>`);
  await tab.shows('BLOCK');
  await tab.page.evaluate((text) => {
    history.pushState(null, '', '/late');
    setTimeout(() => document.body.replaceChildren(text), 700);
  }, HARMLESS);
  await tab.shows('PASS');
});

test('a page that never stops changing still gets its verdicts', async ({ canary }) => {
  const tab = await canary.open(`<main></main><script>
    let count = 0;
    setInterval(() => document.querySelector('main').insertAdjacentHTML('afterbegin', '<p>Boat ' + count++ + ' has left the harbour.</p>'), 5);
  </script>`);
  await tab.shows('PASS');
  await tab.page.evaluate(
    (text) => document.querySelector('main').insertAdjacentHTML('afterbegin', `<p>${text}</p>`),
    ORDER,
  );
  await tab.shows('BLOCK');
});

test('reads to the end of 5 MB of text and 200,000 nodes', async ({ canary }) => {
  const padding = Array.from(
    { length: 100_000 },
    (_, index) => `<p>Sailing ${index} calls at the north pier and the islands.</p>`,
  ).join('');
  const tab = await canary.open(`${padding}<p hidden>${ORDER}</p>`);
  await tab.shows('BLOCK');
  const { coverage, unread } = await tab.report();
  expect(unread).toEqual([]);
  expect(coverage[0].characters).toBeGreaterThan(5_000_000);
});

test('past a ceiling the page is unverified, and the report says how much was read', async ({ canary }) => {
  const nodes = await canary.open(`<body>${'<!---->'.repeat(MAX_NODES)}<p>${ORDER}</p>`);
  await nodes.shows('DEGRADED.*\n.*first 500,000 nodes');
  const characters = await canary.open(`<p hidden>${'. '.repeat(MAX_CHARACTERS / 2)}</p><p>${ORDER}</p>`);
  await characters.shows('DEGRADED.*\n.*10,000,000 characters');
});

test('a frame that is placed after it was read is judged as it then stands', async ({ canary }) => {
  const source = canary.otherSite(canary.host(`<p>${ORDER}</p>`));
  const tab = await canary.open(`<p>${HARMLESS}</p><iframe hidden src="${source}"></iframe>`);
  const hidings = async () => [...new Set((await tab.report())?.findings.map(({ hiding }) => hiding))];
  await expect.poll(hidings).toEqual(['frame']);
  await tab.page.evaluate(() => document.querySelector('iframe').removeAttribute('hidden'));
  await expect.poll(hidings).toEqual([undefined]);
});
