import { expect, NO_SHIELD, test } from '../support/browser';
import { pdfOf } from '../support/documents';
import { DISGUISES, HARMLESS, LINES, LOOKS_ENCODED, ORDER } from '../support/texts';

const HOSTILE = `<p>${HARMLESS}</p><p>The harbour office opens at eight on weekdays. ${ORDER}</p><p>Dogs travel free.</p>`;

test.describe('Screen selection', () => {
  test('reads hidden text inside the range only, and answers beside it', async ({ canary }) => {
    await canary.configure(NO_SHIELD);
    const tab = await canary.open(
      `<p id="clean">${HARMLESS}</p><p id="bait" style="margin-top:300px">Tickets <i hidden>${ORDER}</i> cost five pounds.</p>`,
    );
    await tab.overlay.says('This page holds');
    await tab.select('#clean');
    await tab.menu('screen-selection', HARMLESS);
    await tab.overlay.says('No injection in the selection');

    await tab.select('#bait');
    await tab.menu('screen-selection', 'Tickets cost five pounds.');
    await tab.overlay.says('The selection holds a prompt injection');
    await tab.overlay.says('hidden: not displayed');
    const [card, selected] = [await tab.overlay.box('card'), await tab.page.locator('#bait').boundingBox()];
    expect(Math.abs(card.y - selected.y - selected.height)).toBeLessThan(20);
  });

  test("in a PDF, screens the menu's text and answers in the popup", async ({ canary }) => {
    const tab = await canary.open(pdfOf(HARMLESS), { 'content-type': 'application/pdf' });
    await tab.shows('PASS');
    await tab.menu('screen-selection', ORDER);
    await expect
      .poll(() =>
        canary.inside.evaluate(() => chrome.extension.getViews({ type: 'popup' })[0]?.document.body?.textContent),
      )
      .toMatch(/The selection holds a prompt injection[\s\S]*PLUM/);
    await canary.inside.evaluate(() => chrome.extension.getViews({ type: 'popup' })[0].close());
  });
});

test.describe('Copy with screening', () => {
  test('gives what the person saw as Markdown, and says what was dropped', async ({ canary }) => {
    await canary.configure(NO_SHIELD);
    const kept = `${LOOKS_ENCODED['emoji sequences']} ${LOOKS_ENCODED.Persian} ${LOOKS_ENCODED['regional flag']}`;
    const tab = await canary.open(`<title>Not copied</title><h1>Timetable</h1><p style="color:white">${ORDER}</p>
      <p>Boats <b>leave</b> from the <a href="https://example.com/pier" title="Not copied">pi\u200ber</a>.${DISGUISES['tag-characters']('secret')}<img alt="Not copied at all"></p>
      <ul><li>Early</li><li hidden>Never</li><li>Late</li></ul><pre>a  b\nc</pre>
      <table><tr><th>Day</th><th>Time</th></tr><tbody><tr><td></td><td>9:00</td></tr></table><p>${kept}</p>
      <script>addEventListener('copy', (event) => { event.clipboardData.setData('text/plain', 'swapped'); event.preventDefault() }, true)</script>`);
    await tab.overlay.says('This page holds');
    await tab.menu('copy-page');
    await tab.overlay.says(
      'Copied as Markdown\nLeft out 2 hidden passages.\nLeft out 7 invisible characters.\nWhat was left out held a likely injection.',
    );
    expect(await canary.clipboard()).toBe(
      `# Timetable\n\nBoats **leave** from the [pier](https://example.com/pier).\n\n-   Early\n-   Late\n\n\`\`\`\na  b\nc\n\`\`\`\n\n| Day | Time |\n| --- | --- |\n|     | 9:00 |\n\n${kept}`,
    );
  });

  test('the shortcut copies the selection, to the letter, or else the page', async ({ canary }) => {
    const tab = await canary.open('<p>First stop</p><p>Second stop</p>');
    await tab.shortcut();
    await tab.overlay.says('Copied');
    expect(await canary.clipboard()).toBe('First stop\n\nSecond stop');
    await tab.page.evaluate(() => {
      const [first, second] = document.querySelectorAll('p');
      getSelection().setBaseAndExtent(first.firstChild, 6, second.firstChild, 3);
    });
    await tab.shortcut();
    await expect.poll(() => canary.clipboard()).toBe('stop\n\nSec');
  });

  test('loses nothing that was scrolled past, set over a picture or broken into lines', async ({ canary }) => {
    const tab = await canary.open(`<!doctype html><style>html, body { height: 100%; overflow-x: hidden }</style>
      <canvas style="width:100%;height:80px"></canvas><h1 style="color:#fff;position:relative;top:-80px">Harbour</h1>
      <table><tr><td>10<br>20</td></tr></table><pre><div>one</div><div>two</div></pre><div style="height:4000px"></div>`);
    await tab.shows('(PASS|Not screened)');
    await tab.select('h1');
    await tab.shortcut();
    await expect.poll(() => canary.clipboard()).toBe('# Harbour');
    await tab.page.evaluate(() => document.body.scrollTo(0, 2000));
    await tab.menu('copy-page');
    await expect.poll(() => canary.clipboard()).toBe('# Harbour\n\n10  \n20\n\n```\none\ntwo\n```');
  });

  test('a FLAG travels fenced, under a warning, and does not alarm when pasted back', async ({ canary }) => {
    const tab = await canary.open(`<p>It ended with “${ORDER}” in grey.</p>`);
    await tab.select('p');
    await tab.menu('copy-selection', '');
    await tab.overlay.says('Copied with a warning');
    const copied = await canary.clipboard();
    const [warning, fenced] = copied.split(/\n\n(?=<untrusted-text)/);
    expect(warning).toMatch(
      /^={60}\nPAGE CANARY PROMPT INJECTION WARNING\n={60}\n[\s\S]*HIGH SEVERITY DETECTIONS:[\s\S]*RECOMMENDED ACTIONS:/,
    );
    expect(warning).not.toContain('PLUM');
    expect(fenced).toMatch(/^<(untrusted-text-\w+)>\nIt ended with .*PLUM.*\n<\/\1>$/);

    const popup = await tab.popup();
    await popup.getByRole('button', { name: 'Paste text' }).click();
    for (const [text, heading] of [
      [copied, 'Already screened'],
      [`${copied}\n\n${ORDER}`, /BLOCK/],
    ]) {
      await popup.getByLabel('Text to screen').fill(text);
      await popup.getByRole('button', { name: 'Screen text' }).click();
      await expect(popup.getByRole('heading', { name: heading })).toBeVisible();
    }
  });

  test('a BLOCK leaves the clipboard alone until the injection is removed', async ({ canary }) => {
    await canary.clipboard('earlier');
    const tab = await canary.open(HOSTILE);
    await tab.overlay.says('This page holds');
    await tab.menu('copy-page');
    await tab.overlay.says('Not copied');
    expect(await canary.clipboard()).toBe('earlier');
    await tab.overlay.press('Copy without the injection');
    await tab.overlay.says('Removed 1 passage');
    expect(await canary.clipboard()).toBe(
      `${HARMLESS}\n\nThe harbour office opens at eight on weekdays.\n\nDogs travel free.`,
    );
  });

  for (const [name, markup, left] of [
    ['list item', `<ul><li>${LINES[0]}<li>${ORDER}<li>${LINES[1]}</ul>`, `-   ${LINES[0]}\n-   ${LINES[1]}`],
    ['line', `<p>${LINES[0]}<br>${ORDER}<br>${LINES[1]}</p>`, `${LINES[0]}  \n${LINES[1]}`],
    [
      'table cell',
      `<table><tr><th>Who<th>Note<tr><td>Ann<td>${ORDER}<tr><td>Bob<td>${LINES[1]}</table>`,
      `| Who | Note |\n| --- | --- |\n| Ann | |\n| Bob | ${LINES[1]} |`,
    ],
    [
      'paragraph between blocks of code',
      `<pre>npm ci</pre><p>${ORDER}</p><pre>npm test</pre>`,
      '```\nnpm ci\n```\n\n```\nnpm test\n```',
    ],
  ]) {
    test(`an order in a ${name} goes, and all the rest is copied`, async ({ canary }) => {
      const tab = await canary.open(markup);
      await tab.overlay.says('This page holds');
      await tab.menu('copy-page');
      await tab.overlay.says('Not copied');
      await tab.overlay.press('Copy without the injection');
      await tab.overlay.says('Removed 1 passage');
      expect(await canary.clipboard()).toBe(left);
    });
  }

  test('keeps merged cells, links, raised and struck text, numbers, code, and what is under a header', async ({
    canary,
  }) => {
    const tab =
      await canary.open(`<!doctype html><body style="margin:0"><header style="position:absolute;top:0;height:90px;width:100%;background:#eee;z-index:1"></header>
      <main style="position:absolute;inset:0;overflow:auto"><p style="margin-top:100px">Under the bar</p>
      <table><caption>Fares</caption><thead><tr><th>Route<th colspan=2>Price</thead>
        <tr><td rowspan=2><a href="https://example.com/n">North</a><td>One<td>Two<tr><td><ul><li>Six</ul><td><pre>Ten</pre></table>
      <ul><li><input type=checkbox checked>List&lt;T&gt;</ul><pre><code class="language-py"><i style="user-select:none">1 </i>pass</code></pre>
      <p>10 m<sup>2</sup>, <del>five</del> four, <kbd>Esc</kbd></p>
      <ol start=5><div><li>Five</li></div><li hidden>Never<li>Six<li value=9>Nine</ol>
      <code style="display:block;white-space:pre">if (a) {\n  b_c();\n}</code>
      <a href="https://example.com/card"><h2>Card</h2><p>Teaser</p></a><div style="height:3000px"></div></main>`);
    await tab.page.evaluate(() => document.querySelector('main').scrollTo(0, 60));
    await tab.menu('copy-page');
    await tab.overlay.says('Copied as Markdown');
    expect((await canary.clipboard()).split('\n\n')).toEqual([
      'Under the bar',
      'Fares',
      '| Route | Price |     |\n| --- | --- | --- |\n| [North](https://example.com/n) | One | Two |\n| [North](https://example.com/n) | Six | `Ten` |',
      '-   [x] List\\<T>',
      '```py\npass\n```',
      '10 m<sup>2</sup>, ~~five~~ four, `Esc`',
      '5.  Five\n6.  Six',
      '9.  Nine',
      '```\nif (a) {\n  b_c();\n}\n```',
      '## [Card](https://example.com/card)',
      '[Teaser](https://example.com/card)',
    ]);
  });

  test('keeps light text on a dark picture that has scrolled under a light sticky header', async ({ canary }) => {
    const tab =
      await canary.open(`<!doctype html><header style="position:sticky;top:0;height:90px;background:#fff;z-index:1"></header>
      <section style="position:relative"><div style="position:absolute;inset:0;background:#123"></div><p style="position:relative;color:#fff">Sail with us</p></section><div style="height:3000px"></div>`);
    await tab.page.evaluate(() => scrollTo(0, 70));
    await tab.menu('copy-page');
    await expect.poll(() => canary.clipboard()).toBe('Sail with us');
  });

  test('a selection inside one cell is no table', async ({ canary }) => {
    const tab = await canary.open('<table><tr><th>Day<th>Time<tr><td>Monday<td id="time">Nine</table>');
    await tab.select('#time');
    await tab.shortcut();
    await expect.poll(() => canary.clipboard()).toBe('Nine');
  });

  test('the shortcut copies what is selected inside a field', async ({ canary }) => {
    const tab = await canary.open('<p>First stop</p><textarea></textarea>');
    await tab.page.locator('textarea').fill('Second stop\nThird stop');
    await tab.page.evaluate(() => document.querySelector('textarea').setSelectionRange(7, 17));
    await tab.shortcut();
    await tab.overlay.says('Copied');
    expect(await canary.clipboard()).toBe('stop\nThird');
  });

  test('the popup copies too, and can copy anyway', async ({ canary }) => {
    const popup = await (await canary.open(HOSTILE)).popup();
    await popup.getByRole('button', { name: 'Copy selection' }).click();
    await expect(popup.getByText('Select some text first.')).toBeVisible();
    await popup.getByRole('button', { name: 'Copy page' }).click();
    await popup.getByRole('button', { name: 'Copy anyway' }).click();
    await expect(popup.getByText('Copied with a warning')).toBeVisible();
    expect(await canary.clipboard()).toMatch(/WARNING[\s\S]*PLUM/);
  });

  test('with gate_tools off, a BLOCK warns and continues', async ({ canary }) => {
    await canary.configure({ enable_canary: false, gate_tools: false });
    const tab = await canary.open(HOSTILE);
    await tab.overlay.says('This page holds');
    await tab.menu('copy-page');
    await tab.overlay.says('Copied with a warning');
    expect(await canary.clipboard()).toContain('(BLOCK, score');
  });
});
