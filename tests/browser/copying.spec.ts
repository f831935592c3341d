import { expect, test } from '../support/browser';

const cells = (...texts) => `<tr>${texts.map((text) => `<td>${text}`).join('')}`;

async function copyOf(canary, html, select = undefined) {
  const tab = await canary.open(`<!doctype html>${html}`);
  if (select) await tab.page.evaluate(select);
  await tab.shortcut();
  await tab.overlay.says('Copied');
  return canary.clipboard();
}

for (const [name, html, expected] of [
  [
    'a list directly inside a list',
    '<ol><li>Mix</li><ol><li>Stir</li></ol><li>Bake</li></ol>',
    /^1\. +Mix\n +1\. +Stir\n2\. +Bake$/,
  ],
  [
    'items that are nested by padding',
    '<style>li{list-style:none}.in{padding-left:3em}</style><ol><li>Mix<li class=in>Stir<li class=in data-list=bullet>Slowly<li>Bake</ol>',
    /^1\. +Mix\s*\n +1\. +Stir\s*\n +- +Slowly\s*\n2\. +Bake$/,
  ],
  [
    'a sub-list in an item of its own',
    '<ol><li value=1>Drain<li value=2 style="list-style:none"><ol><li>Open</ol><li value=2>Fill</ol>',
    /^1\. +Drain\n +1\. +Open\n2\. +Fill$/,
  ],
  [
    'labels that are drawn from counters',
    `<style>.a>li::marker{content:"(" counter(list-item,lower-alpha) ") "} .b{list-style:none;counter-reset:x}
    .b>li{counter-increment:x} .b>li::before{content:counters(x,".") " "}</style>
    <ol class=a><li>Tea</ol><ol class=b><li>Pay<li>Deliver<ol class=b><li>On time</ol></ol>`,
    /a\\?\. Tea[^]*2\. +Deliver\s+- +2\.1\\?\. On time/,
  ],
  [
    "an icon's words for screen readers",
    `<style>i{position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)}</style><table><tr><th>Free<th>Pro
    ${cells(...['Not included', 'Included'].map((words) => `<svg width=16 height=16><path d="M0 0h9v9z"/></svg><i>${words}</i>`))}</table>`,
    /\| Not included +\| Included +\|/,
  ],
  ['a drawn sign', '<style>span::before{content:"−"}</style><p>Change <span>4.2</span>', /Change −4\.2/],
  [
    'a price in a flex box',
    '<div style="display:flex"><span>$</span><span style="font-size:36px">149</span><span style="font-size:14px">00</span></div>',
    /^\$149<sup>00<\/sup>$/,
  ],
  [
    'a double bar in a cell',
    `<table><tr><th>Or<th>Also${cells('<code>a || b</code>', 'c || d')}</table>`,
    /`a \\\|\\\| b` +\| c \\\|\\\| d/,
  ],
  [
    'a table made of roles',
    `<div role=table><div role=row>${['Name', 'Debit', 'Credit'].map((name) => `<div role=columnheader>${name}</div>`).join('')}</div>
    <div role=rowgroup><div role=row><div role=cell>Rent</div><div role=cell></div><div role=cell>900</div></div></div></div>`,
    /\| Name +\| Debit +\| Credit +\|\n.*\n\| Rent +\| +\| 900 +\|/,
  ],
  ['lettered items', '<ol type=a><li>Tea<li>Milk</ol>', /a[.)] +Tea\n.*b[.)] +Milk/],
  [
    'a formula',
    '<p>So <math><msup><mn>10</mn><mn>3</mn></msup></math> or <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>',
    /10\^\{3\}.*\\frac\{1\}\{2\}/,
  ],
  ['raised cents', '<p>Now $12<span style="vertical-align:super;font-size:60%">99</span>', /\$12<sup>99<\/sup>/],
  [
    'spaced inline blocks',
    '<style>b{display:inline-block;margin:8px;font-weight:400}</style><p>Rows <b>12</b><b>34</b>',
    /12\** \**34/,
  ],
  [
    'code in a cell',
    `<table><tr><th>Step<th>Code${cells('One', '<pre># start\nrun()\nstop()</pre>')}</table>`,
    /# start`?(?:<br>|\n)`?run\(\)/,
  ],
  [
    'drawn ticks and crosses',
    `<style>.yes::before{content:"✓"}</style><table><tr><th>Plan<th>Mail<th>Chat${cells('Free', '<i class=yes></i>', '<svg width=16 height=16 aria-label=No></svg>')}</table>`,
    /Free +\| \*?✓\*? +\| No/,
  ],
  [
    'a foot before the body',
    `<table><thead><tr><th>Item<th>Cost<tfoot>${cells('Total', 9)}<tbody>${cells('Tea', 9)}</table>`,
    /Tea.*\n.*Total/,
  ],
])
  test(`a copy keeps ${name}`, async ({ canary }) => {
    expect(await copyOf(canary, html)).toMatch(expected);
  });

test('a selection from the middle of a row keeps its values under their columns', async ({ canary }) => {
  const table = `<table><tr><th>Day<th>From<th>To${cells('Mon', 9, 10)}${cells('Tue', 11, 12)}</table>`;
  const copy = await copyOf(canary, table, () => {
    const all = document.querySelectorAll('td');
    getSelection().setBaseAndExtent(all[1].firstChild, 0, all[5].firstChild, 2);
  });
  expect(copy).toMatch(/\| +\| 9 +\| 10 +\|\n(?:.*---.*\n)?\| Tue \| 11 +\| 12 +\|/);
});
