import { browser } from 'wxt/browser';
import { AGENT_SCRIPTS, isAgentBuild } from '../../schema/agent-scripts';
import { configuration, KEEP_ALIVE_MS } from '../screener';

let keepAlive: ReturnType<typeof setInterval> | undefined;

/** In an agent's browser, gives each new document the scripts that guard it, and keeps the worker and its models ready. */
export function updateAgentMode(): void {
  void navigator.locks.request('agent-mode', update);
}

async function update(): Promise<void> {
  const { settings, warmUp } = (await configuration()).screener;
  const isOn = settings.agent_browser && settings.gate_tools;
  clearInterval(keepAlive);
  if (isOn) keepAlive = setInterval(() => void browser.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  const isRegistered = (await chrome.scripting.getRegisteredContentScripts()).length > 0;
  if (isRegistered && !isOn) await chrome.scripting.unregisterContentScripts();
  if (!isRegistered && isOn && !isAgentBuild(chrome.runtime.getManifest())) {
    const everywhere = { allFrames: true, matchOriginAsFallback: true, runAt: 'document_start' } as const;
    await chrome.scripting.registerContentScripts(
      AGENT_SCRIPTS.map(({ file, world }) => ({ ...everywhere, matches: ['<all_urls>'], id: file, js: [file], world })),
    );
  }
  if (isOn) void warmUp();
}
