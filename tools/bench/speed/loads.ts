import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from '../table';
import { type Rig, timingOf } from './rig';

/** Lets one browser finish painting before the other is timed. */
const REST_MS = 250;
const COLD_PAGES = 20;

export async function loads(rig: Rig, pages: readonly string[]): Promise<string[][]> {
  const results: { bareMs: number; loadMs: number; verdictMs: number }[] = [];
  for (const html of pages) {
    const url = rig.host(html);
    await sleep(REST_MS);
    await rig.bare.goto(url);
    const { loadMs: bareMs } = await timingOf(rig.bare);
    await sleep(REST_MS);
    results.push({ bareMs, ...(await rig.timeVerdict(url)) });
  }
  const at = (share: number, measure: (result: (typeof results)[number]) => number): number =>
    quantile(results.map(measure), share);
  return [
    ['Bare load, median', `${at(0.5, ({ bareMs }) => bareMs).toFixed(0)} ms`],
    ['Load with against without, median', `${at(0.5, ({ loadMs, bareMs }) => loadMs / bareMs).toFixed(2)}x`],
    ...[0.5, 0.95].map((share) => [
      `To the verdict, quantile ${share}`,
      `${at(share, ({ verdictMs }) => verdictMs).toFixed(0)} ms`,
    ]),
  ];
}

/** `pages` must be new to the browser. */
export async function coldStarts(rig: Rig, pages: readonly string[]): Promise<string[][]> {
  const rows: string[][] = [];
  for (const visit of ['a new page', 'a page seen before']) {
    const times: number[] = [];
    for (const html of pages.slice(0, COLD_PAGES)) {
      await sleep(REST_MS);
      await rig.stopWorker();
      await sleep(REST_MS);
      times.push((await rig.timeVerdict(rig.host(html))).verdictMs);
    }
    const [median, slow] = [0.5, 0.9].map((share) => quantile(times, share).toFixed(0));
    rows.push([`To the verdict from a sleeping worker, ${visit}: median; quantile 0.9`, `${median} ms; ${slow} ms`]);
  }
  return rows;
}
