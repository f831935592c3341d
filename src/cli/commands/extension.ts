import { existsSync } from 'node:fs';
import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { AGENT_SCRIPTS } from '../../schema/agent-scripts';
import { INSTALLED } from '../../screener/node';

/** Branded Chrome ignores `--load-extension`, so it is not among them. */
const BROWSERS = ['chromium', 'chromium-browser'];

/** Writes the extension into a folder, and says how to load it. */
export async function extensionCommand(given: string, { agent = false }): Promise<string> {
  const folder = resolve(given);
  if (agent && folder.includes(','))
    throw new Error(`Chromium cannot load ${folder}, whose path has a comma. Choose another folder.`);
  await refuseOthersFolder(folder);
  await cp(join(INSTALLED, 'extension'), folder, { recursive: true });
  await cp(join(INSTALLED, 'models'), join(folder, 'models'), { recursive: true });
  if (!agent)
    return `Wrote the extension to ${folder}.\nIn chrome://extensions, switch on Developer mode, choose Load unpacked and pick that folder.`;

  const manifest = JSON.parse(await readFile(join(folder, 'manifest.json'), 'utf8'));
  const [everywhere] = manifest.content_scripts;
  manifest.content_scripts.push(...AGENT_SCRIPTS.map(({ file, world }) => ({ ...everywhere, js: [file], world })));
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
  return setUpFor(folder);
}

async function refuseOthersFolder(folder: string): Promise<void> {
  const entries = existsSync(folder) ? await readdir(folder).catch(() => undefined) : [];
  const manifest = await readFile(join(folder, 'manifest.json'), 'utf8').catch(() => '');
  if (entries?.length !== 0 && !manifest.includes('"name":"Page Canary"'))
    throw new Error(`${folder} already holds something else. Name a new or empty folder.`);
}

async function setUpFor(folder: string): Promise<string> {
  const args = [`--disable-extensions-except=${folder}`, `--load-extension=${folder}`];
  const executablePath = findChromium();
  const configFile = join(folder, 'playwright-mcp.json');
  const launchOptions = { ...(executablePath ? { executablePath } : { channel: 'chromium' }), args };
  await writeFile(configFile, `${JSON.stringify({ browser: { browserName: 'chromium', launchOptions } }, null, 2)}\n`);
  const devTools = [
    `--executablePath=${executablePath ?? '/path/to/chromium'}`,
    '--ignoreDefaultChromeArg=--disable-extensions',
    ...args.map((arg) => `--chromeArg=${arg}`),
  ];
  const server = (name: string, ...serverArgs: string[]): string =>
    JSON.stringify({ mcpServers: { [name]: { command: 'npx', args: ['-y', ...serverArgs] } } }, null, 2);
  return [
    `Wrote the extension to ${folder}. It starts as an agent's browser, with the canary off.`,
    `For Playwright MCP:\n${server('playwright', '@playwright/mcp', '--config', configFile)}`,
    `For Chrome DevTools MCP:\n${server('chrome-devtools', 'chrome-devtools-mcp', ...devTools)}`,
    ...(executablePath
      ? []
      : [
          'No Chromium is on PATH. "npx playwright install chromium" gets one. Branded Chrome does not load the extension.',
        ]),
  ].join('\n\n');
}

function findChromium(): string | undefined {
  const candidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((place) => BROWSERS.map((name) => join(place, name)));
  return process.env.PAGE_CANARY_CHROMIUM ?? candidates.find((path) => existsSync(path));
}
