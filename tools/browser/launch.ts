import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserContext, chromium, type Worker } from '@playwright/test';
import { findChromium } from './find-browser';

export const BUILT_EXTENSION = resolve(import.meta.dirname, '../../.output/chrome-mv3');

export const QUIET_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
];
/** Saved pages keep their trackers, so every host but loopback is made unreachable. So is your own Ollama. */
export const LOOPBACK_ONLY =
  '--host-resolver-rules=MAP localhost:11434 ~NOTFOUND, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

export interface LaunchOptions {
  headed?: boolean;
  sandboxed?: boolean;
  profile?: string;
  flags?: string[];
  /** Another folder than the build's. */
  extension?: string;
}

export interface Launched {
  context: BrowserContext;
  worker: Worker;
}

export async function launchWithExtension(options: LaunchOptions = {}): Promise<Launched> {
  const { headed = false, sandboxed = false, profile = '', flags = [], extension = BUILT_EXTENSION } = options;
  const context = await chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    headless: !headed,
    chromiumSandbox: sandboxed,
    ...(headed && { viewport: null, colorScheme: null }),
    ignoreDefaultArgs: ['--disable-back-forward-cache'],
    args: [`--disable-extensions-except=${extension}`, `--load-extension=${extension}`, ...QUIET_FLAGS, ...flags],
  });
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent('serviceworker'));
  // The first-run page opens by itself, and would otherwise take the focus from the caller's first tab.
  while (!context.pages().some((page) => page.url().endsWith('/welcome.html'))) await sleep(20);
  return { context, worker };
}
