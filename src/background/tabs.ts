import { browser } from 'wxt/browser';
import type { Batch } from '../schema/messages';
import type { Report } from '../schema/report';
import type { TabStatus } from '../schema/views';
import { isAlarm, mergeReports } from '../screen/report';
import { showBadge } from './badge';
import { currentSettings, screenPassages } from './engine';
import { inFrame, rouse, showNotice, tell } from './frames';
import { blockNotice } from './notices';
import { cancelCanary, steerCanary } from './tab-canary';
import { FRAME_DEADLINE_MS, silentFrames, statusOf } from './tab-status';
import { forgetTab, type LiveFrame, type PageState, withTab } from './tab-store';

/** How long changed content may be screened while the last verdict stays up. Shorter, and live pages flicker. */
const STALE_MS = 500;
const ROUSE_MS = 700;

// These describe work in progress, which dies with the worker. Documents retry, and `refresh` restarts the rest.
const busySince = new Map<string, number>();
/** Every frame's arrival asks for a refresh, and one that has not begun serves them all. */
const refreshes = new Map<number, { begun: boolean; status: Promise<TabStatus | undefined> }>();
const timers = new Map<number, ReturnType<typeof setTimeout>>();

export interface Sender {
  tabId: number;
  frameId: number;
  documentId: string;
  isBlob: boolean;
}

/** Screens what a document sent. True for an alarm, which after a batch of changes asks for the whole page to judge it by. */
export async function receiveBatch({ tabId, frameId, documentId, isBlob }: Sender, batch: Batch): Promise<boolean> {
  busySince.set(documentId, Date.now());
  const staleTimer = setTimeout(() => void refresh(tabId), STALE_MS + 10);
  try {
    const known = await withTab(tabId, (tab, frames) => {
      if (batch.extent === 'route' && frameId === 0) forgetRoute(tabId, tab.page, frames);
      return {
        top: tab.page.documentId,
        headers: tab.headers[documentId] ?? [],
        report: tab.page.frames[documentId]?.report,
      };
    });
    const isWhole = batch.extent !== 'changes';
    const passages = isWhole ? [...known.headers, ...batch.passages] : batch.passages;
    const store = (report: Report): Promise<void> =>
      withTab(tabId, ({ page }, frames) => {
        // The browser lists no blob: frame, so one is taken on its own word, for as long as the page is the same.
        const unlisted = hasDeparted(documentId, frames);
        if (unlisted && !(isBlob && page.documentId === known.top)) return;
        const { unread, childFrames, opaque } = batch;
        page.frames[documentId] = { report: inFrame(report, frameId), unread, childFrames, opaque, unlisted };
      });
    const onEarlyAlarm = isWhole
      ? (early: Report): Promise<unknown> => store(early).then(() => refresh(tabId))
      : undefined;
    const report = await screenPassages(passages, { requested: false, withCanary: false, onEarlyAlarm });
    if (isWhole) await store(report);
    else if (!known.report || isAlarm(report.verdict)) return true;
    else await store(mergeReports([known.report, report], await currentSettings()));
    return isAlarm(report.verdict);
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
  const [tab, settings] = await Promise.all([browser.tabs.get(tabId).catch(() => undefined), currentSettings()]);
  if (!tab) return void closeTab(tabId);
  return withTab(tabId, async ({ page }, frames) => {
    dropDepartedFrames(page, frames);
    const busy = new Set(frames.map((frame) => frame.documentId).filter((id) => busySince.has(id)));
    const isStale = [...busy].some((id) => Date.now() - (busySince.get(id) ?? 0) >= STALE_MS);
    const silent = silentFrames({ page, frames, busy });
    const hasTop = page.documentId !== undefined && page.documentId in page.frames;
    if (hasTop && !page.hadTop) page.waitingSince = undefined;
    page.hadTop = hasTop;
    page.waitingSince = silent.count > 0 ? (page.waitingSince ?? Date.now()) : undefined;

    const status = statusOf({ page, frames, settings, busy, isStale, isActive: tab.active });
    if (status.kind === 'screened' && hasTop) page.settled = true;
    await showBadge(tabId, status);
    if (status.kind === 'screened') {
      const isBlocked = status.report.verdict === 'BLOCK';
      if (isBlocked && !page.noticeShown) void showNotice(tabId, 0, blockNotice(status.report));
      page.noticeShown = isBlocked;
    }
    const isCanaryDue = status.kind === 'screened' && status.canaryPending && hasTop && busy.size === 0;
    steerCanary(tabId, page, isCanaryDue, () => refresh(tabId));
    const isWaiting = hasTop ? Date.now() - (page.waitingSince ?? 0) <= FRAME_DEADLINE_MS : status.kind === 'screening';
    if (isWaiting) checkLater(tabId, page, silent.listed);
    return status;
  });
}

/** Has every frame of a tab read itself again, as after a change of settings. */
export async function rescreen(tabId: number): Promise<void> {
  cancelCanary(tabId);
  await withTab(tabId, (tab) => {
    tab.page = { documentId: tab.page.documentId, frames: {}, noticeShown: tab.page.noticeShown };
  });
  await refresh(tabId);
  await tell(tabId, {}, { type: 'reread' });
}

export function closeTab(tabId: number): Promise<void> {
  cancelCanary(tabId);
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

function forgetRoute(tabId: number, page: PageState, frames: readonly LiveFrame[]): void {
  cancelCanary(tabId);
  page.canary = undefined;
  for (const [documentId, { unlisted }] of Object.entries(page.frames)) {
    if (!unlisted && hasDeparted(documentId, frames)) delete page.frames[documentId];
  }
}

function hasDeparted(documentId: string, frames: readonly LiveFrame[]): boolean {
  return !frames.some((frame) => frame.documentId === documentId);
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
