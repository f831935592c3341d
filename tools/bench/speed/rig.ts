import { readFileSync } from 'node:fs';
import { type BrowserContext, chromium, type Page } from '@playwright/test';
import { findChromium } from '../../browser/find-browser';
import { LOOPBACK_ONLY, launchWithExtension, QUIET_FLAGS } from '../../browser/launch';
import { serve } from '../../browser/serve';
import { newestTabId, storeSettings } from '../../browser/tabs';
import { servePages } from '../../corpus/corpus';

/** Two browsers side by side, one with the extension and one without. */
export interface Rig {
  bare: Page;
  ours: Page;
  /** Serves a saved page, with its scripts off. */
  host(html: string): string;
  hostWithScripts(html: string): Promise<string>;
  /** Loads a page with the extension, and gives the time from DOMContentLoaded to the verdict. */
  timeVerdict(url: string): Promise<{ loadMs: number; verdictMs: number }>;
  stopWorker(): Promise<void>;
  close(): Promise<void>;
}

export async function startRig(): Promise<Rig> {
  const hosted: string[] = [];
  const server = await servePages((path) => hosted[Number(path)]);
  const servers = [server];
  const plain = await chromium.launchPersistentContext('', {
    executablePath: findChromium(),
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
    args: [...QUIET_FLAGS, LOOPBACK_ONLY],
  });
  const { context, worker } = await launchWithExtension({ flags: [LOOPBACK_ONLY] });
  await storeSettings(worker, { enable_canary: false });
  const inside = await context.newPage();
  await inside.goto(new URL('/policy.json', worker.url()).href);
  await Promise.all(context.pages().map((page) => page === inside || page.close()));
  const ours = await context.newPage();
  const tabId = await newestTabId(inside);
  const session = await context.newCDPSession(inside);
  await session.send('ServiceWorker.enable');

  return {
    bare: await plain.newPage(),
    ours,
    host: (html) => `${server.origin}/${hosted.push(html) - 1}`,
    async hostWithScripts(html) {
      const own = await serve((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html));
      servers.push(own);
      return own.origin;
    },
    async timeVerdict(url) {
      await ours.goto(url);
      // Asked only after the load, so that asking does not slow it.
      const shownAt = await inside.evaluate(async (id) => {
        while (!/^(?:PASS|FLAG|BLOCK|DEGRADED|Not screened):/.test(await chrome.action.getTitle({ tabId: id })))
          await new Promise((resolve) => setTimeout(resolve, 5));
        return Date.now();
      }, tabId);
      const { loadMs, readyAt } = await timingOf(ours);
      return { loadMs, verdictMs: shownAt - readyAt };
    },
    stopWorker: async () => void (await session.send('ServiceWorker.stopAllWorkers')),
    async close() {
      await Promise.all([plain.close(), context.close()]);
      for (const { close } of servers) close();
    },
  };
}

export function timingOf(page: Page): Promise<{ loadMs: number; readyAt: number }> {
  return page.evaluate(() => {
    const timing = performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming;
    return { loadMs: timing.loadEventStart, readyAt: performance.timeOrigin + timing.domContentLoadedEventStart };
  });
}

/** The processor time that all of a browser's processes have used. */
export async function cpuSeconds(context: BrowserContext): Promise<number> {
  return (await processesOf(context)).reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** The private memory of the extension's process, as Chromium's task manager counts it. Linux only. */
export async function workerMegabytes(context: BrowserContext): Promise<number> {
  const read = (id: number, file: string): string => readFileSync(`/proc/${id}/${file}`, 'utf8');
  const sizes = (await processesOf(context))
    .filter(({ id }) => read(id, 'cmdline').includes('--extension-process'))
    .map(({ id }) => Number(/RssAnon:\s*(\d+)/.exec(read(id, 'status'))?.[1]) / 1024);
  return Math.max(...sizes);
}

async function processesOf(context: BrowserContext): Promise<{ id: number; cpuTime: number }[]> {
  const session = await context.browser()?.newBrowserCDPSession();
  if (!session) throw new Error('The browser has closed.');
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  return processInfo;
}
