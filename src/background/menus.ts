import { browser } from 'wxt/browser';
import { requesterIn } from './copying/answers';
import { copyWithScreening } from './copying/copy';
import { screenSelection } from './copying/selection';

const ITEMS = [
  { id: 'screen-selection', title: 'Screen selection', context: 'selection' },
  { id: 'copy-selection', title: 'Copy selection with screening', context: 'selection' },
  { id: 'check-selection', title: 'Copy selection with context check', context: 'selection' },
  { id: 'copy-page', title: 'Copy page with screening', context: 'page' },
  { id: 'check-page', title: 'Copy page with context check', context: 'page' },
] as const;

export async function createMenus(): Promise<void> {
  await browser.contextMenus.removeAll();
  for (const { id, title, context } of ITEMS) browser.contextMenus.create({ id, title, contexts: [context] });
}

export async function onMenuClick(info: chrome.contextMenus.OnClickData, tab?: chrome.tabs.Tab): Promise<void> {
  const requester = await requesterIn(await tabIdOf(tab), Math.max(0, info.frameId ?? 0));
  if (info.menuItemId === 'screen-selection') return screenSelection(requester, info.selectionText ?? '');
  const [action, scope] = String(info.menuItemId).split('-');
  const checksContext = action === 'check';
  if (scope === 'page') return copyWithScreening(requester, { scope, checksContext });
  return copyWithScreening(requester, { scope: 'selection', menuText: info.selectionText ?? '', checksContext });
}

export async function onShortcut(_command: string, tab?: chrome.tabs.Tab): Promise<void> {
  return copyWithScreening(await requesterIn(await tabIdOf(tab), 0), { scope: 'either' });
}

/** The PDF viewer's menu names a tab whose id is -1. */
async function tabIdOf(tab?: chrome.tabs.Tab): Promise<number> {
  if (tab?.id !== undefined && tab.id >= 0) return tab.id;
  const [active] = await browser.tabs.query({ active: true, lastFocusedWindow: true });
  if (active?.id === undefined) throw new Error('There is no tab to answer in.');
  return active.id;
}
