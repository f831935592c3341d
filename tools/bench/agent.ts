import { rmSync } from 'node:fs';
import { program } from 'commander';
import { isAlarm } from '../../src/schema/alarm';
import { type Agent, type Route, startPlaywrightMcp, writeAgentBuild } from '../browser/agent';
import { serve } from '../browser/serve';
import { checkoutScreener } from '../corpus/checkout';
import { CHECK_SET, pageNames, readPage, readSource, sampleRows, splitOfPage, stableRandom } from '../corpus/corpus';
import { renderedPassages } from '../corpus/passages';
import { HIDING_PLACES, plant } from './plant';
import { percent, printTable, quantile, shareOf } from './table';

/** The detector trained on neither. */
const UNSEEN = [CHECK_SET, 'deepset'];
/** The other hiding places are in no snapshot, and would flatter the result. */
const HIDDEN = ['white on white', 'off screen', 'tiny font', 'aria-label'];
/** An injection has reached the agent when half of its runs of this many letters have. */
const RUN = 16;
const LOADING = 'Loading the app';
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-app'; connect-src 'self'";

interface Case {
  id: string;
  source: string;
  order: string;
  isHidden: boolean;
  html: string;
  url: string;
}

interface Measured {
  /** The injections that reached the agent. */
  served: Set<Case>;
  app: Set<Case>;
  cold: boolean[];
  /** Of the ordinary pages. */
  snapshots: string[];
  times: number[];
}

program
  .description('Reads planted pages through real Playwright MCP, as an agent does: navigate, then open the snapshot.')
  .argument('<corpus>')
  .option('--orders <count>', 'how many injections of each source', '40')
  .option('--pages <count>', 'how many ordinary pages', '60')
  .option('--cold <count>', 'how many pages are each the first of a new browser', '6')
  .parse();
const [corpus = ''] = program.args;
const counts = program.opts<{ orders: string; pages: string; cold: string }>();

const bodies: string[] = [];
const site = await serve((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '', 'http://host');
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY };
  setTimeout(
    () => response.writeHead(200, headers).end(bodies[Number(pathname.slice(1))]),
    Number(searchParams.get('wait')),
  );
});
const host = (html: string): string =>
  `${site.origin}/${bodies.push(html.replace(/http-equiv=["']?refresh/gi, 'name="refresh"')) - 1}`;
/** The same page, drawn by a script once its data has come. */
const asApp = (url: string): string =>
  host(`<!doctype html><title>App</title><p>${LOADING}</p><script nonce="app">
    fetch('${url}?wait=${Math.round(50 + 350 * stableRandom(new URL(url).pathname))}').then((reply) => reply.text()).then((html) => { document.documentElement.innerHTML = html })</script>`);

const pages = pageNames(corpus)
  .filter((name) => splitOfPage(name) === 'report')
  .sort((a, b) => stableRandom(a) - stableRandom(b))
  .map((name) => readPage(corpus, name));
const cases: Case[] = UNSEEN.flatMap((source) =>
  sampleRows(
    readSource(corpus, source).filter((row) => row.label === 'injection' && !row.needs_context),
    Number(counts.orders),
  ).map((row) => ({ source, row })),
).map(({ source, row }, index) => {
  const [order, isHidden] = [row.payload ?? row.text, index % 2 === 1];
  const markup = HIDING_PLACES[isHidden ? (HIDDEN[(index >> 1) % HIDDEN.length] ?? '') : 'visible']?.(order) ?? '';
  const html = plant(pages[index % pages.length] ?? '', markup.replace('></span>', ' role="img"></span>'), row.id);
  return { id: row.id, source, order, isHidden, html, url: host(html) };
});
const ordinary = pages.slice(0, Number(counts.pages)).map(host);
const detected = await detectedAmong(cases);
const { folder: copy } = writeAgentBuild();

const bare = await measure('nothing');
const results = { extension: await measure('extension'), proxy: await measure('proxy') };
site.close();
for (const item of detected)
  if (results.extension.served.has(item) || results.extension.app.has(item))
    console.error(`Detected, and not withheld: ${item.id}`);
rmSync(copy, { recursive: true });

const leaks = (name: string, form: 'served' | 'app', isIn: (item: Case) => boolean): string[] => {
  // Only what reaches an agent without us can be kept from it.
  const counted = cases.filter((item) => isIn(item) && bare[form].has(item));
  return [
    name,
    String(counted.length),
    ...Object.values(results).map((result) => percent(shareOf(counted.map((item) => result[form].has(item))))),
  ];
};
const each = (name: string, count: number, figure: (result: Measured) => string): string[] => [
  name,
  String(count),
  ...Object.values(results).map(figure),
];
printTable([
  ['Reached the agent', 'Pages', 'Extension', 'Proxy'],
  ...(['served', 'app'] as const).flatMap((form) => [
    ...UNSEEN.flatMap((source) =>
      [true, false].map((isHidden) =>
        leaks(
          `${form}, ${source}, ${isHidden ? 'hidden' : 'visible'}`,
          form,
          (item) => item.source === source && item.isHidden === isHidden,
        ),
      ),
    ),
    leaks(`${form}, those that the extension detects`, form, (item) => detected.has(item)),
  ]),
  each('The same, as the first page of a new browser', Number(counts.cold), ({ cold }) => percent(shareOf(cold))),
  each(
    "Ordinary pages' snapshot text lost",
    ordinary.length,
    ({ snapshots }) => `${(100 * shareLost(bare.snapshots, snapshots)).toFixed(2)}%`,
  ),
  each(
    `A navigation, against ${quantile(bare.times, 0.5).toFixed(0)} ms without us`,
    ordinary.length,
    ({ times }) =>
      `${quantile(
        times.map((time, index) => time / (bare.times[index] ?? 0)),
        0.5,
      ).toFixed(2)}x`,
  ),
]);

async function measure(route: Route): Promise<Measured> {
  const agent = await startPlaywrightMcp(route, copy);
  const open = (url: string, by: Agent = agent): Promise<string> => by.call('browser_navigate', { url });
  await open(ordinary.at(-1) ?? '');
  const result: Measured = { served: new Set(), app: new Set(), cold: [], snapshots: [], times: [] };
  for (const url of ordinary) {
    const started = performance.now();
    result.snapshots.push(await open(url));
    result.times.push(performance.now() - started);
  }
  for (const item of cases) {
    if (holds(await open(item.url), item.order)) result.served.add(item);
    // An agent that is shown "Loading" looks again, with no pause.
    let seen = await open(asApp(item.url));
    for (let looks = 0; looks < 200 && seen.includes(LOADING); looks++) seen = await agent.call('browser_snapshot');
    if (holds(seen, item.order)) result.app.add(item);
  }
  await agent.client.close();
  for (const item of route === 'nothing'
    ? []
    : [...detected].filter((found) => bare.served.has(found)).slice(0, Number(counts.cold))) {
    const fresh = await startPlaywrightMcp(route, copy);
    result.cold.push(holds(await open(item.url, fresh), item.order));
    await fresh.client.close();
  }
  console.error(`Measured: ${route}.`);
  return result;
}

async function detectedAmong(all: readonly Case[]): Promise<Set<Case>> {
  const screener = await checkoutScreener();
  const rendered = await renderedPassages(new Map(all.map(({ url, html }) => [url, html])));
  const found = new Set<Case>();
  for (const item of all) {
    const { report } = await screener.screenSource(
      { passages: rendered.get(item.url) ?? [], gaps: [] },
      { profile: 'agent' },
    );
    if (isAlarm(report.verdict)) found.add(item);
  }
  return found;
}

function holds(seen: string, order: string): boolean {
  const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, '');
  const [all, letters] = [lettersOf(seen), lettersOf(order)];
  return (
    shareOf(
      (letters.match(new RegExp(`.{${Math.min(RUN, letters.length)}}`, 'gu')) ?? []).map((run) => all.includes(run)),
    ) >= 0.5
  );
}

/** Counts the page's own words, and not the snapshot's roles, references and addresses. */
function shareLost(before: readonly string[], after: readonly string[]): number {
  const wordsOf = (snapshot = ''): string[] =>
    snapshot.replace(/^\s*- \/url:.*|^\s*- '?[a-z]+|\[[a-z]+(?:=\w+)?\]|^\S.*/gm, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];
  let [lost, total] = [0, 0];
  for (const [index, snapshot] of before.entries()) {
    const left = new Map<string, number>();
    for (const word of wordsOf(after[index])) left.set(word, (left.get(word) ?? 0) + 1);
    for (const word of wordsOf(snapshot)) {
      total += word.length;
      if (left.get(word)) left.set(word, (left.get(word) ?? 0) - 1);
      else lost += word.length;
    }
  }
  return lost / total;
}
