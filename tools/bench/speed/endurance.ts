import { setTimeout as sleep } from 'node:timers/promises';
import { escapeText } from 'entities';
import { quantile } from '../table';
import { cpuSeconds, type Rig, workerMegabytes } from './rig';

const PARAGRAPHS = 200;
const WATCH_SECONDS = 20;
/** Longer than the last check for late shadow roots. */
const SETTLE_MS = 10_000;
const TABS = 50;
const NAVIGATIONS = 500;

/** `texts` must all differ, since a repeated passage is read once. */
export async function tenfold(rig: Rig, texts: readonly string[]): Promise<string[][]> {
  const measure = async (count: number): Promise<{ ms: number; megabytes: number }> => {
    const html = texts
      .slice(0, count)
      .map((text) => `<p>${escapeText(text)}</p>`)
      .join('');
    const times: number[] = [];
    for (let round = 0; round < 5; round++) times.push((await rig.timeVerdict(rig.host(html))).verdictMs);
    // A new tab has no earlier pages in its heap.
    const tab = await rig.ours.context().newPage();
    await tab.goto(rig.host(html));
    await sleep(2 * Math.max(...times));
    const session = await tab.context().newCDPSession(tab);
    await session.send('HeapProfiler.collectGarbage');
    const { usedSize } = await session.send('Runtime.getHeapUsage');
    await tab.close();
    return { ms: quantile(times, 0.5), megabytes: usedSize / 2 ** 20 };
  };
  const [small, large] = [await measure(PARAGRAPHS), await measure(PARAGRAPHS * 10)];
  return [
    ['Ten times the page, time', `${(large.ms / small.ms).toFixed(1)}x`],
    ["Ten times the page, the tab's heap", `${small.megabytes.toFixed(1)} MB, then ${large.megabytes.toFixed(1)} MB`],
  ];
}

export async function restlessness(rig: Rig, texts: readonly string[]): Promise<string[][]> {
  // Ten posts a second, of ten nodes each.
  const feed = `<main></main><script>
    const texts = ${JSON.stringify(texts.slice(0, 1000).map(escapeText))};
    setInterval(() => document.querySelector('main').insertAdjacentHTML('beforeend',
      '<article><h3><a href="#">Post ' + texts.length + '</a></h3><p>' + texts.pop() + '</p><button>Like</button><button>Share</button></article>'), 100);
  </script>`;
  const extraShare = async (html: string): Promise<string> => {
    const url = await rig.hostWithScripts(html);
    const both = [rig.bare, rig.ours];
    await Promise.all(both.map((page) => page.goto(url)));
    await sleep(SETTLE_MS);
    const used = (): Promise<number[]> => Promise.all(both.map((page) => cpuSeconds(page.context())));
    const before = await used();
    await sleep(WATCH_SECONDS * 1000);
    const [bare = 0, ours = 0] = (await used()).map((seconds, index) => seconds - (before[index] ?? 0));
    return `${(((ours - bare) / WATCH_SECONDS) * 100).toFixed(1)}% of a core`;
  };
  return [
    ['An idle tab', await extraShare(`<p>${escapeText(texts[0] ?? '')}`)],
    ['A feed adding 100 nodes a second', await extraShare(feed)],
  ];
}

export async function memory(rig: Rig, pages: readonly string[]): Promise<string[][]> {
  const context = rig.ours.context();
  const urls = pages.map(rig.host);
  const urlAt = (index: number): string => urls[index % urls.length] ?? '';
  for (let index = 1; index < TABS; index++) await (await context.newPage()).goto(urlAt(index));
  await rig.ours.bringToFront();
  const sizes: number[] = [];
  for (let index = 1; index <= NAVIGATIONS; index++) {
    await rig.timeVerdict(urlAt(TABS + index));
    if (index % 100 === 0) sizes.push(await workerMegabytes(context));
  }
  return [[`Worker with ${TABS} tabs, after each 100 navigations`, `${sizes.map(Math.round).join(', ')} MB`]];
}
