import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from '@playwright/test';

/** The worker, or one of the extension's pages. */
type InExtension = Pick<Worker, 'evaluate'>;

const SETTLED = /^(?:PASS|FLAG|BLOCK|DEGRADED|Not screened):/;

/** Tab ids count up. */
export function newestTabId(extension: InExtension): Promise<number> {
  return extension.evaluate(async () => Math.max(...(await chrome.tabs.query({})).map((tab) => tab.id ?? 0)));
}

export function titleOf(extension: InExtension, tabId: number): Promise<string> {
  return extension.evaluate((id) => chrome.action.getTitle({ tabId: id }), tabId);
}

/** The toolbar title once nothing is pending, or the last one seen when time runs out. */
export async function settledTitle(extension: InExtension, tabId: number, timeoutMs: number): Promise<string> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const title = await titleOf(extension, tabId);
    if (SETTLED.test(title) || Date.now() > deadline) return title;
    await sleep(15);
  }
}

export function storeSettings(extension: InExtension, settings: object): Promise<void> {
  return extension.evaluate((value) => chrome.storage.local.set({ settings: value }), settings);
}
