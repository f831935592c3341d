import { browser } from 'wxt/browser';
import type { Report } from '../schema/report';
import type { TabStatus } from '../schema/views';
import { isAlarm } from '../screen/report';
import { showBadge } from './badge';
import { configuration, currentSettings } from './engine';
import { rouse, tell } from './frames';
import { closeGate, gatedUntil } from './gate';
import { stopJob } from './jobs';
import { protect } from './protection';
import { NO_SHIELD } from './shield';
import { cancelModels, steerModels } from './tab-models';
import { FRAME_DEADLINE_MS, silentFrames, statusOf } from './tab-status';
import { forgetTab, hasDeparted, type LiveFrame, newPage, type PageState, topOf, withTab } from './tab-store';
import { siteRulesFor } from './treatment';

const PAUSED: TabStatus = { kind: 'unscreened', reason: 'you paused Page Canary on this site.' };

/** How long changed content may be screened while the last verdict stays up. Shorter, and live pages flicker. */
const STALE_MS = 500;
const ROUSE_MS = 700;

// These describe work in progress, which dies with the worker. Documents retry, and `refresh` restarts the rest.
const busySince = new Map<string, number>();
/** Every frame's arrival asks for a refresh, and one that has not begun serves them all. */
const refreshes = new Map<number, { begun: boolean; status: Promise<TabStatus | undefined> }>();
const timers = new Map<number, ReturnType<typeof setTimeout>>();

/** Runs the screening of a document's text, during which the tab's last verdict stands only briefly. */
export async function whileBusy<T>(tabId: number, documentId: string, work: () => Promise<T>): Promise<T> {
  busySince.set(documentId, Date.now());
  const staleTimer = setTimeout(() => void refresh(tabId), STALE_MS + 10);
  try {
    return await work();
  } finally {
    clearTimeout(staleTimer);
    busySince.delete(documentId);
    void refresh(tabId);
  }
}

/** Works out a tab's status from what is stored, shows it, and starts whatever it is waiting for. */
export function refresh(tabId: number): Promise<TabStatus | undefined> {
  const last = refreshes.get(tabId);
  if (last && !last.begun) return last.status;
  const begin = (): Promise<TabStatus | undefined> => {
    next.begun = true;
    return refreshNow(tabId);
  };
  const next = { begun: false, status: Promise.resolve(last?.status).then(begin, begin) };
  refreshes.set(tabId, next);
  return next.status;
}

async function refreshNow(tabId: number): Promise<TabStatus | undefined> {
  const [browserTab, configured] = await Promise.all([browser.tabs.get(tabId).catch(() => undefined), configuration()]);
  if (!browserTab) return void closeTab(tabId);
  const { settings } = configured;
  return withTab(tabId, async (tab, frames) => {
    const { page } = tab;
    const address = topOf(frames)?.url;
    dropDepartedFrames(page, frames);
    const busy = new Set(frames.map((frame) => frame.documentId).filter((id) => busySince.has(id)));
    const isStale = [...busy].some((id) => Date.now() - (busySince.get(id) ?? 0) >= STALE_MS);
    const silent = silentFrames({ page, frames, busy });
    const hasTop = page.documentId !== undefined && page.documentId in page.frames;
    if (hasTop && !page.hadTop) page.waitingSince = undefined;
    page.hadTop = hasTop;
    page.waitingSince = silent.count > 0 ? (page.waitingSince ?? Date.now()) : undefined;

    const isPaused = siteRulesFor(address, settings).treatment === 'paused';
    const situation = { page, frames, settings, busy, isStale, silent: silent.count, isActive: browserTab.active };
    const status = isPaused ? PAUSED : statusOf(situation);
    if (status.kind === 'screened' && hasTop) page.settled = true;
    await showBadge(tabId, status);
    const isQuiet = hasTop && busy.size === 0;
    await protect({ tabId, tab, frames, address, status, isQuiet }, configured);
    steerModels(tabId, page, status.kind === 'screened' && status.canaryPending && isQuiet, () => refresh(tabId));
    const isWaiting = hasTop ? Date.now() - (page.waitingSince ?? 0) <= FRAME_DEADLINE_MS : status.kind === 'screening';
    if (isWaiting) checkLater(tabId, page, silent.listed);
    return status;
  });
}

/** Has every frame of a tab read itself again. Only the operator's request undoes what they lifted, or can lift the gate. */
export async function rescreen(
  tabId: number,
  { byOperator = false, mayLiftGate = byOperator }: { byOperator?: boolean; mayLiftGate?: boolean } = {},
): Promise<void> {
  cancelModels(tabId);
  await withTab(tabId, (tab) => {
    const { documentId, noticeShown, closedGate, isShieldLifted, logged, guards, answer } = tab.page;
    const kept = byOperator ? { isRequested: true } : { closedGate, isShieldLifted, logged, answer };
    tab.page = {
      ...newPage(documentId),
      noticeShown,
      guards,
      ...kept,
      mayLiftGate: mayLiftGate || tab.page.mayLiftGate,
    };
  });
  await refresh(tabId);
  await tell(tabId, {}, { type: 'reread' });
}

export async function setShield(tabId: number, on: boolean): Promise<void> {
  await withTab(tabId, ({ page }) => {
    page.isShieldLifted = !on;
  });
  await (on ? rescreen(tabId) : tell(tabId, {}, { type: 'shield', order: NO_SHIELD }));
}

export async function liftGate(tabId: number): Promise<void> {
  await withTab(tabId, (tab) => {
    tab.gate = undefined;
  });
  await refresh(tabId);
}

/** For the verdict on a selection or a copy, which the page as a whole may not have got. */
export async function gateIfBlocked(tabId: number, { verdict }: Report): Promise<void> {
  const settings = await currentSettings();
  await withTab(tabId, (tab, frames) => {
    const address = topOf(frames)?.url;
    const isDue = verdict === 'BLOCK' && siteRulesFor(address, settings).isProtected && !gatedUntil(tab, settings);
    if (isDue) closeGate(tab, address, settings);
  });
  await refresh(tabId);
}

export function closeTab(tabId: number): Promise<void> {
  cancelModels(tabId);
  stopJob(tabId, 'excerpt');
  clearTimeout(timers.get(tabId));
  timers.delete(tabId);
  refreshes.delete(tabId);
  return forgetTab(tabId);
}

/** An alarm stays after its frame has gone: an agent may have read it already. */
function dropDepartedFrames(page: PageState, frames: readonly LiveFrame[]): void {
  for (const [documentId, { report, unlisted }] of Object.entries(page.frames)) {
    if (!isAlarm(report.verdict) && !unlisted && hasDeparted(documentId, frames)) delete page.frames[documentId];
  }
}

function checkLater(tabId: number, page: PageState, silent: readonly LiveFrame[]): void {
  if (timers.has(tabId)) return;
  const untilDeadline = (page.waitingSince ?? Date.now()) + FRAME_DEADLINE_MS + 10 - Date.now();
  const check = async (): Promise<void> => {
    timers.delete(tabId);
    const stillSilent = await withTab(tabId, (tab) => silent.filter(({ documentId }) => !tab.page.frames[documentId]));
    for (const frame of stillSilent) void rouseOrGiveUp(tabId, frame);
    await refresh(tabId);
  };
  timers.set(tabId, setTimeout(check, untilDeadline > 0 ? Math.min(ROUSE_MS, untilDeadline) : ROUSE_MS));
}

async function rouseOrGiveUp(tabId: number, frame: LiveFrame): Promise<void> {
  if ((await rouse(tabId, frame)) || frame.frameId !== 0) return;
  await withTab(tabId, ({ page }) => {
    if (page.documentId === frame.documentId) page.refused = true;
  });
  await refresh(tabId);
}
