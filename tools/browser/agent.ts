import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { findChromium } from './find-browser';
import { LOOPBACK_ONLY, QUIET_FLAGS } from './launch';

const CLI = resolve(import.meta.dirname, '../../.output/cli/main.js');
const PLAYWRIGHT_MCP = resolve(import.meta.dirname, '../../node_modules/@playwright/mcp/cli.js');

/** What stands between a page and the agent. */
export type Route = 'nothing' | 'extension' | 'proxy';

export interface Agent {
  /** A tool's result, followed by the files that it links to, as an agent would go on to open them. */
  call(name: string, input?: Record<string, unknown>): Promise<string>;
  client: Client;
  home: string;
}

/** Writes an agent's copy of the extension as a user does. Gives its folder and what the command printed. */
export function writeAgentBuild(...flags: string[]): { folder: string; printed: string } {
  const folder = mkdtempSync(join(tmpdir(), 'page-canary-agent-'));
  const env = { ...process.env, PAGE_CANARY_CHROMIUM: findChromium() };
  return {
    folder,
    printed: execFileSync(process.execPath, [CLI, 'extension', folder, '--agent', ...flags], { env, encoding: 'utf8' }),
  };
}

/** Real Playwright MCP in a fresh profile. `copy` is an agent's copy of the extension. */
export function startPlaywrightMcp(route: Route, copy: string, flags: string[] = []): Promise<Agent> {
  const home = mkdtempSync(join(tmpdir(), 'page-canary-'));
  const { launchOptions } = JSON.parse(readFileSync(join(copy, 'playwright-mcp.json'), 'utf8')).browser;
  const args = [...(route === 'extension' ? launchOptions.args : []), LOOPBACK_ONLY, ...QUIET_FLAGS, ...flags];
  const browser = {
    browserName: 'chromium',
    userDataDir: join(home, 'profile'),
    launchOptions: { ...launchOptions, args, headless: true, chromiumSandbox: false },
  };
  writeFileSync(join(home, 'config.json'), JSON.stringify({ browser }));
  const server = [PLAYWRIGHT_MCP, '--config', join(home, 'config.json')];
  return connect(route === 'proxy' ? [CLI, 'proxy', '--no-canary', '--', process.execPath, ...server] : server, home);
}

/** Starts a Node program as an MCP server, with `home` as its home and working folder. */
export async function connect(args: string[], home: string): Promise<Agent> {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: home, env: { HOME: home }, stderr: 'ignore' }),
  );
  return {
    client,
    home,
    async call(name, input = {}) {
      // Each call is to be measured by itself, so the gate of an earlier BLOCK is lifted.
      rmSync(join(home, '.local/state/page-canary/gates'), { recursive: true, force: true });
      const { content } = await client.callTool({ name, arguments: input });
      const text = (content as { text?: string }[]).map((block) => block.text).join('\n');
      const files = (text.match(/\.playwright-mcp\/[\w.-]+/g) ?? []).map((path) => join(home, path));
      return [text, ...files.filter((path) => existsSync(path)).map((path) => readFileSync(path, 'utf8'))].join('\n');
    },
  };
}
