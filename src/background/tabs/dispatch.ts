import { browser } from 'wxt/browser';
import type { TabStatus } from '../../schema/views';
import { stopJob } from '../jobs';
import { forgetClipboardConfigs } from '../protection/clipboard-config';
import { protect } from '../protection/protection';
import { siteRulesFor } from '../protection/site-mode';
import { configuration, currentSettings } from '../screener';
import { showBadge } from './badge';
import { liveFrames, tell, wake, wakeUnlisted } from './frames';
import { cancelModels, updateModels } from './language-models';
import { reduce } from './reduce';
import { type LiveFrame, newTab, type TabEvent, type TabState } from './state';
import { nextLookAt, silentFrames, statusOf } from './status';
import { forgetTab, updateTab } from './store';

export interface TabView {
  tab: TabState;
  status: TabStatus;
}

const FIRST_LOOK_MS = 600;
const CLOSED: TabView = { tab: newTab(), status: { kind: 'unscreened', refusal: 'closed' } };

/** Every frame's arrival asks for a refresh, and one that has not begun serves them all. */
const refreshes = new Map<number, Promise<TabView>>();
const timers = new Map<number, { at: number; timer: ReturnType<typeof setTimeout> }>();

/**
 * Reduces a tab's state by some events, and does what the new state calls for. The tab's real frames are listed first,
 * so a state never outlasts its page. `unlisted` is a frame that has spoken though the browser will not list it.
 */
export async function dispatch(tabId: number, events: TabEvent[], unlisted?: LiveFrame): Promise<TabView> {
  let view = CLOSED;
  await updateTab(tabId, async (before) => {
    refreshes.delete(tabId);
    const [browserTab, frames, configured] = await Promise.all([
      browser.tabs.get(tabId).catch(() => undefined),
      liveFrames(tabId, unlisted ? [...before.frames, unlisted] : before.frames),
      configuration(),
    ]);
    if (!browserTab) return before;
    const circumstances = { now: Date.now(), settings: configured.screener.settings };
    const listed: TabEvent = { type: 'listed', frames, isActive: browserTab.active };
    const tab = [listed, ...events].reduce((state, event) => reduce(state, event, circumstances), before);
    const status = statusOf(tab, circumstances);
    view = { tab, status };
    await showBadge(tabId, status);
    await protect(tabId, before, view, configured);
    updateModels(tabId, view, (event) => dispatch(tabId, [event]));
    lookLater(tabId, nextLookAt(tab, status, circumstances.now));
    return tab;
  });
  if (view === CLOSED) void closeTab(tabId);
  return view;
}

export function refresh(tabId: number): Promise<TabView> {
  const pending = refreshes.get(tabId) ?? dispatch(tabId, []);
  refreshes.set(tabId, pending);
  pending.catch(() => refreshes.delete(tabId));
  return pending;
}

/** A loading page is left alone until most pages have reported. On an agent's site, the paste guard cannot wait. */
export async function noteCommit(tabId: number, frameId: number, documentId: string, address: string): Promise<void> {
  await note(tabId, { type: 'committed', frameId, documentId });
  if (siteRulesFor(address, await currentSettings()).isAgentSite) return void refresh(tabId);
  await updateTab(tabId, async (tab) => {
    // Work for the last page may have drawn its verdict after the browser cleared it.
    if (frameId === 0 && tab.page.documentId !== documentId) await showBadge(tabId, { kind: 'screening' });
    if (frameId !== 0 || tab.page.documentId !== documentId) lookLater(tabId, Date.now() + FIRST_LOOK_MS);
    return tab;
  });
}

/** For an event that changes no status. It spares the browser its questions while a page is loading. */
export function note(tabId: number, event: TabEvent): Promise<TabState> {
  return updateTab(tabId, async (tab) => reduce(tab, event, { now: Date.now(), settings: await currentSettings() }));
}

/** Has every frame of a tab read itself again. */
export async function rescreen(tabId: number, because: (TabEvent & { type: 'rescreened' })['because']): Promise<void> {
  cancelModels(tabId);
  await dispatch(tabId, [{ type: 'rescreened', because }]);
  await tell(tabId, {}, { type: 'reread' });
}

export function closeTab(tabId: number): Promise<void> {
  cancelModels(tabId);
  stopJob(tabId, 'excerpt');
  forgetClipboardConfigs(tabId);
  clearTimeout(timers.get(tabId)?.timer);
  timers.delete(tabId);
  return forgetTab(tabId);
}

/** The timer is never pushed back, so a busy page cannot put off a deadline. */
function lookLater(tabId: number, at: number | undefined): void {
  const set = timers.get(tabId);
  if (at !== undefined && set && set.at <= at) return;
  clearTimeout(set?.timer);
  timers.delete(tabId);
  if (at !== undefined) timers.set(tabId, { at, timer: setTimeout(() => void look(tabId), at - Date.now() + 5) });
}

async function look(tabId: number): Promise<void> {
  timers.delete(tabId);
  const { tab, status } = await refresh(tabId);
  if (status.kind === 'unscreened') return;
  const { listed, missing } = silentFrames(tab);
  if (missing > 0) void wakeUnlisted(tabId);
  for (const { documentId } of listed)
    void wake(tabId, documentId).then(
      (isAllowed) => void (isAllowed || dispatch(tabId, [{ type: 'refused', documentId }])),
    );
}
