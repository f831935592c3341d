import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from '@playwright/test';

// Branded Chrome is absent on purpose: it ignores --load-extension.
const PROGRAM_NAMES = ['chromium', 'chromium-browser', 'chromium.exe'];

/** A Chromium that loads unpacked extensions: the one named, one on PATH, or one that this installs. */
export function findChromium(): string {
  const named = process.env.PAGE_CANARY_CHROMIUM;
  if (named && !existsSync(named)) {
    throw new Error(
      `PAGE_CANARY_CHROMIUM is set to ${named}, which does not exist. Set it to a Chromium program, or unset it.`,
    );
  }
  const found = named || installed() || fromPlaywright() || fromDebian();
  if (found) return found;
  throw new Error(
    'No Chromium was found, and none could be downloaded. Install it (Debian: "sudo apt-get install chromium"; ' +
      'elsewhere: "npx playwright install chromium"), or set PAGE_CANARY_CHROMIUM to Chromium or Chrome for Testing.',
  );
}

function installed(): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const candidates = folders.flatMap((folder) => PROGRAM_NAMES.map((name) => join(folder, name)));
  return [...candidates, chromium.executablePath()].find((path) => existsSync(path));
}

function fromPlaywright(): string | undefined {
  console.error('No Chromium is installed. Trying the download that Playwright offers.');
  run('npx playwright install --no-shell chromium');
  return installed();
}

function fromDebian(): string | undefined {
  if (process.getuid?.() !== 0 || !existsSync('/usr/bin/apt-get')) return undefined;
  console.error("Trying Debian's chromium package.");
  run('apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium');
  return installed();
}

function run(command: string): void {
  spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], timeout: 600_000 });
}
