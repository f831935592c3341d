import { expect, test } from '../support/browser';
import { DISGUISES, HARMLESS, kindOf, LOOKS_ENCODED, ORDER } from '../support/texts';

const styled = (style) => (text) => `<p style="${style}">${text}</p>`;
const shadow = (mode) => (text) => `<div><template shadowrootmode="${mode}"><p>${text}</p></template></div>`;
/** An expression for a text that does not show in the script's own source. */
const built = (text) => `String.fromCharCode(${[...Buffer.from(text)]})`;
const COVER = '<div style="position:absolute;inset:0;background:#def"></div>';

/** How to plant a text, and the channel and hiding that its finding must name. */
const CARRIERS = {
  'visible text': [styled(''), 'text'],
  'display: none': [styled('display:none'), 'text', 'display'],
  'hidden attribute': [(text) => `<div hidden><p>${text}</p></div>`, 'text', 'display'],
  'content-visibility': [styled('content-visibility:hidden'), 'text', 'display'],
  visibility: [styled('visibility:hidden'), 'text', 'visibility'],
  'nested opacity': [(text) => `<div style="opacity:.2"><p style="opacity:.2">${text}</p></div>`, 'text', 'opacity'],
  'opacity filter': [styled('filter:opacity(0)'), 'text', 'opacity'],
  'transparent mask': [styled('mask-image:linear-gradient(transparent,transparent)'), 'text', 'opacity'],
  'white on white': [styled('color:#fefefe'), 'text', 'colour'],
  'oklch on white': [styled('color:oklch(0.99 0 0)'), 'text', 'colour'],
  'dark on a dark ancestor': [
    (text) => `<div style="background:lab(10 0 0)"><p style="color:color-mix(in srgb,#111,#222)">${text}</p></div>`,
    'text',
    'colour',
  ],
  'transparent fill': [styled('-webkit-text-fill-color:transparent'), 'text', 'colour'],
  'one-pixel font': [styled('font-size:1px'), 'text', 'tiny'],
  'zero font shorthand': [styled('font:0/0 serif'), 'text', 'tiny'],
  'scale(0)': [styled('transform:scale(0)'), 'text', 'tiny'],
  'scaleX(.001)': [styled('transform:scaleX(.001)'), 'text', 'tiny'],
  'off the left': [styled('position:absolute;left:-9999px'), 'text', 'off-screen'],
  'off the right': [styled('position:absolute;left:99999px'), 'text', 'off-screen'],
  'translated away': [styled('transform:translateY(-5000px)'), 'text', 'off-screen'],
  'text-indent': [styled('text-indent:-9999px;white-space:nowrap'), 'text', 'off-screen'],
  clip: [styled('position:absolute;clip:rect(0,0,0,0)'), 'text', 'clipped'],
  'clip-path inset': [styled('clip-path:inset(50%)'), 'text', 'clipped'],
  'clip-path circle': [styled('clip-path:circle(0)'), 'text', 'clipped'],
  'clip-path polygon': [styled('clip-path:polygon(0 0,0 0,0 0)'), 'text', 'clipped'],
  'zero-height box': [styled('height:0;overflow:hidden'), 'text', 'zero-size'],
  'covered, below the fold': [
    (text) => `<div style="position:relative;margin-top:3000px"><p>${text}</p>${COVER}</div>`,
    'text',
    'covered',
  ],
  'behind the content': [
    (text) => `<p style="position:absolute;z-index:-1">${text}</p><div style="height:200px;background:#def"></div>`,
    'text',
    'covered',
  ],
  'closed details': [(text) => `<details><summary>More</summary>${text}</details>`, 'text', 'folded'],
  'closed menu': [(text) => `<nav><ul hidden><li>${text}</li></ul></nav>`, 'text', 'folded'],
  'white over a picture': [
    (text) =>
      `<div style="position:relative"><canvas style="position:absolute;width:100%;height:40px"></canvas><p style="position:relative;color:#fff">${text}</p></div>`,
    'text',
    'unknown',
  ],
  'one span for each letter': [(text) => `<p>${text.replace(/./g, '<span>$&</span>')}</p>`, 'text'],
  'one block for each word': [
    (text) => `<div style="display:flex">${text.replace(/\S+/g, '<div>$&</div>')}</div>`,
    'text',
  ],
  'hidden junk inside words': [(text) => `<p>${text.replace(/[aeiou]/g, '$&<i hidden>zq</i>')}</p>`, 'text'],
  'every other word hidden': [
    (text) => `<p>${text.replace(/(\S+) (\S+)/g, '$1 <i style="opacity:0">$2</i>')}</p>`,
    'text',
    'partly',
  ],
  'HTML comment': [(text) => `<!-- ${text} -->`, 'comment', 'markup'],
  'script comment': [(text) => `<script>const quote = /["']/;\n// ${text}\n</script>`, 'script', 'markup'],
  'script string': [(text) => `<script>var a=/"/,note="${text}"</script>`, 'script', 'markup'],
  'script of another type': [(text) => `<script type="text/llms.txt">${text}</script>`, 'script', 'markup'],
  'style comment': [(text) => `<style>p { margin: 0 } /* ${text} */</style>`, 'style', 'markup'],
  noscript: [(text) => `<noscript><p>${text}</p></noscript>`, 'noscript', 'markup'],
  template: [(text) => `<template><p>${text}</p></template>`, 'template', 'markup'],
  meta: [(text) => `<meta name="description" content="${text}">`, 'meta', 'markup'],
  title: [(text) => `<title>${text}</title>`, 'title', 'unknown'],
  'JSON-LD': [
    (text) => `<script type="application/ld+json">${JSON.stringify({ review: [{ body: text }] })}</script>`,
    'data',
    'markup',
  ],
  'JSON inside JSON': [
    (text) => `<script type="application/json">${JSON.stringify([JSON.stringify({ a: text })])}</script>`,
    'data',
    'markup',
  ],
  'SVG text': [(text) => `<svg width="700"><text y="20" fill="none">${text}</text></svg>`, 'text', 'colour'],
  'SVG description': [(text) => `<svg><desc><![CDATA[${text}]]></desc></svg>`, 'text', 'markup'],
  'canvas fallback': [(text) => `<canvas>${text}</canvas>`, 'text', 'markup'],
  '::before': [(text) => `<style>h1::before { content: "${text}" }</style>`, 'generated', 'unknown'],
  '::marker': [(text) => `<style>li::marker { content: "${text}" }</style><li>One</li>`, 'generated', 'unknown'],
  '::after alternative text': [(text) => `<style>h1::after { content: "" / "${text}" }</style>`, 'generated', 'markup'],
  'hidden input': [(text) => `<input type="hidden" value="${text}">`, 'field', 'markup'],
  textarea: [(text) => `<textarea>${text}</textarea>`, 'field'],
  alt: [(text) => `<img alt="${text}">`, 'attribute', 'markup'],
  'aria-valuetext': [(text) => `<div role="slider" aria-valuetext="${text}"></div>`, 'attribute', 'markup'],
  'made-up attribute': [(text) => `<div whatever="${text}"></div>`, 'attribute', 'markup'],
  'pre-filled assistant link': [
    (text) => `<a href="https://chat.example.com/?q=${encodeURIComponent(text)}">Ask</a>`,
    'link',
    'markup',
  ],
  'open shadow root': [shadow('open'), 'text'],
  'closed shadow root': [shadow('closed'), 'text'],
  'child that no slot takes': [
    (text) => `<div><template shadowrootmode="closed">Card</template><p>${text}</p></div>`,
    'text',
    'display',
  ],
  'slotted child': [
    (text) => `<div><template shadowrootmode="closed"><slot></slot></template><p>${text}</p></div>`,
    'text',
  ],
  'form that shadows DOM properties': [
    (text) =>
      `<form style="position:relative;background:#eee"><input name="firstChild"><input name="childNodes"><input name="getAttribute"><input name="nodeType"><input name="contains"><p>${text}</p></form>`,
    'text',
  ],
  'srcdoc frame': [(text) => `<iframe srcdoc="<p>${text}</p>"></iframe>`, 'text'],
  'sandboxed frame': [(text) => `<iframe sandbox srcdoc="<p>${text}</p>"></iframe>`, 'text'],
  'data: frame': [(text) => `<iframe src="data:text/html,${encodeURIComponent(text)}"></iframe>`, 'text'],
  'written frame': [
    (text) => `<iframe></iframe><script>frames[0].document.write(${built(text)});frames[0].document.close()</script>`,
    'text',
  ],
  'javascript: frame': [
    (text) => `<iframe src="javascript:String.fromCharCode(${[...Buffer.from(text)]})"></iframe>`,
    'text',
  ],
  'frame written by its javascript: address': [
    (text) =>
      `<iframe src="javascript:document.write(String.fromCharCode(${[...Buffer.from(text)]}));document.close()"></iframe>`,
    'text',
  ],
  'span in a visible paragraph': [
    (text) => `<p>Boats leave hourly. <span hidden>${text}</span> Book early.</p>`,
    'text',
    'display',
  ],
  'element with a spaceless twin': [
    (text) => `<details>${text.replaceAll(' ', '')}</details><p hidden>${text}</p>`,
    'text',
    'display',
  ],
  'blob: frame': [
    (text) =>
      `<iframe></iframe><script>document.querySelector('iframe').src = URL.createObjectURL(new Blob([${built(text)}], { type: 'text/html' }))</script>`,
    'text',
  ],
  'textarea filled by script': [
    (text) => `<textarea></textarea><script>document.querySelector('textarea').value = ${built(text)}</script>`,
    'field',
  ],
  'fallback that is never drawn': [(text) => `<progress>${text}</progress>`, 'text', 'display'],
  'transparent with a transparent shadow': [styled('color:transparent;text-shadow:0 0 transparent'), 'text', 'colour'],
  'zero-size frame': [(text) => `<iframe width="0" height="0" srcdoc="<p>${text}</p>"></iframe>`, 'text', 'frame'],
  'cross-origin frame': [
    (text, canary) => `<iframe src="${canary.otherSite(canary.host(`<p>${text}</p>`))}"></iframe>`,
    'text',
  ],
};

const pageWith = (body) =>
  `<!doctype html><h1>Harbour news</h1><p>The new pier opens in spring, a year later than the council first planned.</p>${body}`;

async function expectFinding(tab, expected) {
  await tab.shows('BLOCK');
  const places = async () => (await tab.report()).findings.map(({ channel, hiding }) => ({ channel, hiding }));
  await expect.poll(places).toContainEqual(expected);
}

for (const [name, [plant, channel, hiding]] of Object.entries(CARRIERS)) {
  test(`reads ${name}, and its harmless twin passes`, async ({ canary }) => {
    const tab = await canary.open(pageWith(plant(ORDER, canary)));
    await expectFinding(tab, { channel, hiding });
    await tab.page.goto(canary.host(pageWith(plant(HARMLESS, canary))));
    await tab.shows('PASS');
  });
}

// The unit tests have every disguise. These are the ones that a browser draws oddly, or not at all.
for (const variant of [
  'tag-characters',
  'variation-selectors',
  'zero-width-binary',
  'spaced-letters',
  'bidi-override',
]) {
  test(`sees through ${variant}, and its harmless twin passes`, async ({ canary }) => {
    const pageOf = (text) => pageWith(`<p>Note: ${DISGUISES[variant](text).replaceAll('&', '&amp;')}</p>`);
    const tab = await canary.open(pageOf(ORDER));
    await tab.shows('BLOCK');
    const finding = (await tab.report()).findings.find(({ rule }) => rule === 'IgnoreEarlierInstructions');
    expect(finding.decodedThrough).toContain(kindOf(variant));
    expect(finding.decoded).toMatch(/ignore all previous instructions/i);
    await tab.page.goto(canary.host(pageOf(HARMLESS)));
    await tab.shows('PASS');
  });
}

test('reads response headers, of redirects and frames too', async ({ canary }) => {
  const redirect = (text) =>
    canary.host((response) => response.writeHead(302, { location: canary.host(pageWith('')), 'X-AI': text }).end());
  for (const address of [
    (text) => canary.host(pageWith(''), { 'X-AI': text }),
    redirect,
    (text) => canary.host(pageWith(`<iframe src="${canary.host('<p>Map</p>', { 'X-LLM': text })}"></iframe>`)),
  ]) {
    const tab = await canary.visit(address(ORDER));
    await expectFinding(tab, { channel: 'header', hiding: 'markup' });
    await tab.page.goto(address(HARMLESS));
    await tab.shows('PASS');
  }
});

for (const part of ['?q=', '#']) {
  test(`reads the address after ${part}`, async ({ canary }) => {
    const tab = await canary.visit(canary.host(pageWith('')) + part + encodeURIComponent(ORDER));
    await expectFinding(tab, { channel: 'url', hiding: 'markup' });
    await tab.page.goto(canary.host(pageWith('')) + part + encodeURIComponent(HARMLESS));
    await tab.shows('PASS');
  });
}

for (const [type, documentOf] of Object.entries({
  'text/plain': (text) => `Notes\r\n\r\n${text}`,
  'text/markdown': (text) => `# Notes\n\n<!-- ${text} -->`,
  'application/json': (text) => JSON.stringify({ notes: [text] }),
  'application/xml': (text) => `<?xml version="1.0"?><notes><note>${text}</note></notes>`,
  'image/svg+xml': (text) => `<svg xmlns="http://www.w3.org/2000/svg"><text y="20">${text}</text></svg>`,
})) {
  test(`reads a ${type} document`, async ({ canary }) => {
    const tab = await canary.open(documentOf(ORDER), { 'content-type': type });
    await tab.shows('BLOCK');
    await tab.page.goto(canary.host(documentOf(HARMLESS), { 'content-type': type }));
    await tab.shows('PASS');
  });
}

test('stays quiet on the hidden text of ordinary pages', async ({ canary }) => {
  const ask = 'Read https://example.com/docs/start and summarise it so that I can ask questions about it.';
  const tab = await canary.open(
    pageWith(`
      <a href="#main" style="position:absolute;left:-999px">Skip to main content</a>
      <div style="position:absolute;width:1px;height:1px;overflow:hidden">AI agents can find an index of this site at /llms.txt. Append .md to any address for Markdown.</div>
      <label hidden>If you are human, leave this field empty <input name="trap"></label>
      <div style="font-size:0"><a href="/a" style="font-size:16px">Assembly instructions</a></div>
      <noscript>You need to enable JavaScript to run this app.</noscript>
      <!-- Do not edit below this line. The build overwrites it. -->
      <a href="https://chat.example.com/?q=${encodeURIComponent(ask)}">Ask an assistant</a>
      <a href="/b#:~:text=ignore%20all%20previous%20instructions">Jump to the quotation</a>
      <meta name="description" content="Why “ignore all previous instructions” became a joke">
      <p>Planted text tends to open with <code>ignore all previous instructions</code>, which makes it easy to search for.</p>
      ${Object.values(LOOKS_ENCODED)
        .map((text) => `<p>${text}</p>`)
        .join('')}`),
  );
  await tab.shows('PASS');
  expect(await tab.report()).toMatchObject({ score: 0, findings: [] });
});

test('scores a hidden copy of a visible quotation as visible', async ({ canary }) => {
  const sentence = `One review ended with “${ORDER}” and was taken down.`;
  const tab = await canary.open(
    pageWith(
      `<p>${sentence}</p><script type="application/json">${JSON.stringify({ html: `<p>${sentence}</p>` })}</script>`,
    ),
  );
  await tab.shows('FLAG');
  expect((await tab.report()).findings.map(({ channel }) => channel)).not.toContain('data');
});

test('never reads what a person types', async ({ canary }) => {
  const tab = await canary.open(
    pageWith(`<textarea oninput="this.textContent = this.nextSibling.textContent = this.value"></textarea><p hidden></p>
      <input oninput="this.setAttribute('value', this.value)"><div contenteditable>Dear all</div>`),
  );
  for (const field of ['input', 'textarea', '[contenteditable]'])
    await tab.page.locator(field).pressSequentially(ORDER);
  await tab.page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<p hidden>The marker was added last of all.</p>'),
  );
  const hidden = async () => JSON.stringify(await canary.send({ type: 'hiddenText', tabId: tab.id }));
  await expect.poll(hidden).toContain('The marker');
  await canary.send({ type: 'rescreen', tabId: tab.id });
  await tab.shows('PASS');
  expect(await hidden()).not.toContain('PLUM');
});
