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
  const found = named || installed() || fromPlaywright() || fromDebian('chromium', installed);
  if (found) return found;
  throw new Error(
    'No Chromium was found, and none could be downloaded. Install it (Debian: "sudo apt-get install chromium"; ' +
      'elsewhere: "npx playwright install chromium"), or set PAGE_CANARY_CHROMIUM to Chromium or Chrome for Testing.',
  );
}

/** A Firefox on PATH, or one that this installs. Nothing where there is none to be had. */
export function findFirefox(): string | undefined {
  const find = (): string | undefined => onPath(['firefox-esr', 'firefox', 'firefox.exe']);
  return find() ?? fromDebian('firefox-esr', find);
}

function installed(): string | undefined {
  return onPath(PROGRAM_NAMES) ?? [chromium.executablePath()].find((path) => existsSync(path));
}

function onPath(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => existsSync(path));
}

function fromPlaywright(): string | undefined {
  console.error('No Chromium is installed. Trying the download that Playwright offers.');
  run('npx playwright install --no-shell chromium');
  return installed();
}

function fromDebian(name: string, find: () => string | undefined): string | undefined {
  if (process.getuid?.() !== 0 || !existsSync('/usr/bin/apt-get')) return undefined;
  console.error(`Trying Debian's ${name} package.`);
  run(`apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${name}`);
  return find();
}

function run(command: string): void {
  spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], timeout: 600_000 });
}
