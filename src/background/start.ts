import { browser } from 'wxt/browser';
import { isAgentBuild } from '../schema/agent-scripts';
import { forgetPrivateCheck } from './copying/context-check';
import { forgetHeldCopy } from './copying/copy';
import { stopJob } from './jobs';
import { createMenus, onMenuClick, onShortcut } from './menus';
import { lookForOllama } from './pages/set-up';
import { updateAgentMode } from './protection/agent-mode';
import { route } from './router';
import { reconfigure } from './screener';
import { onConfigurationChange, readSettings } from './storage/storage';
import { showDefaultBadge } from './tabs/badge';
import { closeTab, noteCommit, refresh, rescreen } from './tabs/dispatch';
import { noteHeaders } from './tabs/headers';
import { cancelModels } from './tabs/language-models';

/** Every listener is added at once: a sleeping worker is woken only for those that it adds before its first await. */
export function startBackground(): void {
  // Content scripts share a process with the page, so they get no access to the settings.
  void chrome.storage.local.setAccessLevel?.({ accessLevel: 'TRUSTED_CONTEXTS' }).catch(() => undefined);

  chrome.runtime.onMessage.addListener((message, sender, respond) => {
    route(message, sender).then(
      (value) => respond({ value }),
      (error: Error) => respond({ error: error.message }),
    );
    return true;
  });
  browser.runtime.onInstalled.addListener(({ reason }) => {
    void createMenus();
    void forEachTab(refresh);
    if (reason === 'install') void welcome();
  });
  browser.runtime.onStartup.addListener(() => void forEachTab(refresh));
  chrome.contextMenus.onClicked.addListener(onMenuClick);
  chrome.commands.onCommand.addListener(onShortcut);
  onConfigurationChange(() => {
    reconfigure();
    updateAgentMode();
    void forEachTab((tabId) => rescreen(tabId, 'settings'));
  });
  browser.tabs.onRemoved.addListener((tabId) => void forgetHeldCopy(tabId));
  browser.windows.onRemoved.addListener(() => void forgetPrivateCheck());
  watchNavigation();
  void showDefaultBadge();
  updateAgentMode();
}

/** Our own pages can change the settings, so none is opened where an agent could reach it. */
async function welcome(): Promise<void> {
  if (isAgentBuild(chrome.runtime.getManifest())) return;
  await lookForOllama();
  if (!(await readSettings()).agent_browser) await browser.tabs.create({ url: '/welcome.html' });
}

function watchNavigation(): void {
  const documents: chrome.webRequest.RequestFilter = { urls: ['<all_urls>'], types: ['main_frame', 'sub_frame'] };
  chrome.webRequest.onBeforeRedirect.addListener(noteHeaders, documents, ['responseHeaders']);
  chrome.webRequest.onResponseStarted.addListener(noteHeaders, documents, ['responseHeaders']);
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, documentId, url }) => {
    if (frameId !== 0 && url === 'about:blank') return;
    if (frameId === 0) {
      stopJob(tabId, 'excerpt');
      cancelModels(tabId);
    }
    void noteCommit(tabId, frameId, documentId, url);
  });
  browser.webNavigation.onErrorOccurred.addListener(({ tabId }) => void refresh(tabId));
  browser.tabs.onUpdated.addListener((tabId, { status }) => void (status === 'complete' && refresh(tabId)));
  browser.tabs.onActivated.addListener(({ tabId }) => void refresh(tabId));
  browser.tabs.onRemoved.addListener((tabId) => void closeTab(tabId));
}

async function forEachTab(act: (tabId: number) => Promise<unknown>): Promise<void> {
  const tabs = await browser.tabs.query({ discarded: false });
  await Promise.all(tabs.map(({ id }) => id !== undefined && act(id)));
}
