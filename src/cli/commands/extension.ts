import { existsSync } from 'node:fs';
import { cp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { AGENT_SCRIPTS, PRESET_FILE } from '../../schema/agent-scripts';
import { settingsFrom, withChanges, withListsJoined } from '../../schema/config';
import { checkModelFiles, INSTALLED } from '../../screener/model-files';
import { installedScreener } from '../../screener/node';
import { type ConfigFlags, changesIn } from '../configuration';
import { readExceptions } from '../exceptions';
import { readRuleFiles } from '../input';
import { readConfig } from '../project-file';

/** Branded Chrome ignores `--load-extension`, so it is not among them. */
const BROWSERS = ['chromium', 'chromium-browser'];

/** Writes the extension into a folder, and says how to load it. */
export async function extensionCommand(
  given: string,
  { agent, ...flags }: ConfigFlags & { agent?: boolean },
): Promise<string> {
  const folder = resolve(given);
  if (!agent && Object.keys(flags).length > 0)
    throw new Error("Settings can be given only with --agent. In a person's browser, import them on the options page.");
  const preset = agent && (await presetFor(flags));
  if (agent && folder.includes(','))
    throw new Error(`Chromium cannot load ${folder}, whose path has a comma. Choose another folder.`);
  await refuseOthersFolder(folder);
  await checkModelFiles();
  // An earlier release's models may have other names.
  await rm(join(folder, 'models'), { recursive: true, force: true });
  await cp(join(INSTALLED, 'extension'), folder, { recursive: true });
  await cp(join(INSTALLED, 'models'), join(folder, 'models'), { recursive: true });
  if (!agent)
    return `Wrote the extension to ${folder}.\nIn chrome://extensions, switch on Developer mode, choose Load unpacked and pick that folder.`;

  const manifest = JSON.parse(await readFile(join(folder, 'manifest.json'), 'utf8'));
  const [everywhere] = manifest.content_scripts;
  manifest.content_scripts.push(...AGENT_SCRIPTS.map(({ file, world }) => ({ ...everywhere, js: [file], world })));
  await writeFile(join(folder, 'manifest.json'), JSON.stringify(manifest));
  await writeFile(join(folder, PRESET_FILE), JSON.stringify(preset));
  return setUpFor(folder);
}

/** The user's own file is left out unless it is named: the sites that a person trusts are not safe for an agent. */
async function presetFor(flags: ConfigFlags): Promise<object> {
  const file = flags.config ? await readConfig(flags.config) : { changes: {}, rules: [] };
  const rules = [...file.rules, ...(await Promise.all((flags.rules ?? []).map(readRuleFiles))).flat()];
  const given = [file.changes, changesIn(flags)].reduce(withChanges, { agent_browser: true, enable_canary: false });
  const changes = withListsJoined(given, { dismissed: await readExceptions() });
  installedScreener({ settings: settingsFrom(changes, 'The command line'), ruleFiles: rules });
  return { ...changes, rules };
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
    '--no-usage-statistics',
    '--ignoreDefaultChromeArg=--disable-extensions',
    ...args.map((arg) => `--chromeArg=${arg}`),
  ];
  const server = (name: string, ...serverArgs: string[]): string =>
    JSON.stringify({ mcpServers: { [name]: { command: 'npx', args: ['-y', ...serverArgs] } } }, null, 2);
  return [
    `Wrote the extension to ${folder}. It starts as an agent's browser. After a run, "page-canary log" lists what it withheld.`,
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
