import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchWithExtension } from '../browser/launch';
import { pinInNewProfile } from '../browser/profile';
import { newestTabId, settledTitle } from '../browser/tabs';
import { DEMO_PAGES, serveDemo } from './site';

/** Long enough for Ollama to load its model. */
const VERDICT_TIMEOUT_MS = 150_000;

async function main(): Promise<void> {
  const headed = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
  // A kept profile would go on running the worker of an earlier build.
  const profile = mkdtempSync(join(tmpdir(), 'page-canary-'));
  process.on('exit', () => rmSync(profile, { recursive: true, force: true, maxRetries: 3 }));
  pinInNewProfile(profile);
  const sandboxed = headed && process.getuid?.() !== 0;
  const { context, worker } = await launchWithExtension({ headed, profile, sandboxed }).catch((error: Error) => {
    if (!sandboxed || !/sandbox/i.test(error.message)) throw error;
    console.warn("This system does not let Chromium's sandbox start, so keep this window to the demo pages.");
    return launchWithExtension({ headed, profile });
  });
  const site = await serveDemo();
  context.on('close', site.close);

  if (!headed) console.log('There is no display, so here is what the toolbar says for each demo page.\n');
  for (const name of DEMO_PAGES) {
    const page = await context.newPage();
    await page.goto(`${site.origin}/${name}`);
    if (headed) continue;
    const title = await settledTitle(worker, await newestTabId(worker), VERDICT_TIMEOUT_MS);
    console.log(`${name.padEnd(14)}${title.replaceAll('\n', `\n${' '.repeat(14)}`)}`);
  }
  await context
    .pages()
    .find((page) => page.url().endsWith('/welcome.html'))
    ?.bringToFront();
  if (headed) console.log('The demo pages are open. Close the browser to stop.');
  else await context.close();
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
