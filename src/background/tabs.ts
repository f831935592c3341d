import { browser } from 'wxt/browser';
import type { Batch } from '../schema/messages';
import type { Report } from '../schema/report';
import type { TabStatus } from '../schema/views';
import { isAlarm, mergeReports } from '../screen/report';
import { showBadge } from './badge';
import { currentSettings, screenPassages } from './engine';
import { inFrame, passagesOf, rouse, showNotice, tell } from './frames';
import { blockNotice } from './notices';
import { FRAME_DEADLINE_MS, silentFrames, statusOf } from './tab-status';
import { forgetTab, type LiveFrame, type PageState, withTab } from './tab-store';

/** How long changed content may be screened while the last verdict stays up. Shorter, and live pages flicker. */
const STALE_MS = 500;
const ROUSE_MS = 700;

// These describe work in progress, which dies with the worker. Documents retry, and `refresh` restarts the rest.
const busySince = new Map<string, number>();
const timers = new Map<number, ReturnType<typeof setTimeout>>();
const canaryJobs = new Map<number, { documentId: string; abort: AbortController }>();

export interface Sender {
  tabId: number;
  frameId: number;
  documentId: string;
}

/** Screens what a document sent. True when it should send everything: an alarm is judged with the whole page at hand. */
export async function receiveBatch({ tabId, frameId, documentId }: Sender, batch: Batch): Promise<boolean> {
  busySince.set(documentId, Date.now());
  const staleTimer = setTimeout(() => void refresh(tabId), STALE_MS + 10);
  try {
    const known = await withTab(tabId, (tab) => {
      if (batch.extent === 'route' && frameId === 0) Object.assign(tab.page, { canary: undefined, noticeShown: false });
      return { headers: tab.headers[documentId] ?? [], report: tab.page.frames[documentId]?.report };
    });
    const isWhole = batch.extent !== 'changes';
    const passages = isWhole ? [...known.headers, ...batch.passages] : batch.passages;
    const store = (report: Report): Promise<void> =>
      withTab(tabId, ({ page }, frames) => {
        if (!frames.some((frame) => frame.documentId === documentId)) return;
        const { unread, childFrames, opaque } = batch;
        page.frames[documentId] = { report: inFrame(report, frameId), unread, childFrames, opaque };
      });
    const onEarlyAlarm = isWhole
      ? (early: Report): Promise<unknown> => store(early).then(() => refresh(tabId))
      : undefined;
    const report = await screenPassages(passages, { requested: false, withCanary: false, onEarlyAlarm });
    if (isWhole) await store(report);
    else if (!known.report || isAlarm(report.verdict)) return true;
    else await store(mergeReports([known.report, report], await currentSettings()));
    return false;
  } finally {
    clearTimeout(staleTimer);
    busySince.delete(documentId);
    void refresh(tabId);
  }
}

/** Works out a tab's status from what is stored, shows it, and starts whatever it is waiting for. */
export async function refresh(tabId: number): Promise<TabStatus | undefined> {
  const [tab, settings] = await Promise.all([browser.tabs.get(tabId).catch(() => undefined), currentSettings()]);
  if (!tab) return void closeTab(tabId);
  return withTab(tabId, async ({ page }, frames) => {
    dropDepartedFrames(page, frames);
    const busy = new Set(frames.map((frame) => frame.documentId).filter((id) => busySince.has(id)));
    const isStale = [...busy].some((id) => Date.now() - (busySince.get(id) ?? 0) >= STALE_MS);
    const silent = silentFrames({ page, frames, busy });
    const hasTop = page.documentId !== undefined && page.documentId in page.frames;
    page.waitingSince = hasTop && silent.count > 0 ? (page.waitingSince ?? Date.now()) : undefined;

    const status = statusOf({ page, frames, settings, busy, isStale, isActive: tab.active });
    if (status.kind === 'screened' && hasTop) page.settled = true;
    await showBadge(tabId, status);
    if (status.kind === 'screened' && status.report.verdict === 'BLOCK' && !page.noticeShown) {
      page.noticeShown = true;
      void showNotice(tabId, 0, blockNotice(status.report));
    }
    steerCanary(tabId, page, status.kind === 'screened' && status.canaryPending && hasTop && busy.size === 0);
    const isWaiting = hasTop ? Date.now() - (page.waitingSince ?? 0) <= FRAME_DEADLINE_MS : status.kind === 'screening';
    if (isWaiting) checkLater(tabId, page, silent.listed);
    return status;
  });
}

/** Has every frame of a tab read itself again, as after a change of settings. */
export async function rescreen(tabId: number): Promise<void> {
  cancelCanary(tabId);
  const frames = await withTab(tabId, (tab, live) => {
    tab.page = { documentId: tab.page.documentId, frames: {}, noticeShown: tab.page.noticeShown };
    return live;
  });
  await refresh(tabId);
  for (const { documentId } of frames) void tell(tabId, { documentId }, { type: 'reread' });
}

export function closeTab(tabId: number): Promise<void> {
  cancelCanary(tabId);
  clearTimeout(timers.get(tabId));
  timers.delete(tabId);
  return forgetTab(tabId);
}

/** An alarm stays after its frame has gone: an agent may have read it already. */
function dropDepartedFrames(page: PageState, frames: readonly LiveFrame[]): void {
  for (const [documentId, { report }] of Object.entries(page.frames)) {
    if (!isAlarm(report.verdict) && !frames.some((frame) => frame.documentId === documentId))
      delete page.frames[documentId];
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
  timers.set(tabId, setTimeout(check, Math.min(ROUSE_MS, untilDeadline)));
}

async function rouseOrGiveUp(tabId: number, frame: LiveFrame): Promise<void> {
  if ((await rouse(tabId, frame)) || frame.frameId !== 0) return;
  await withTab(tabId, ({ page }) => {
    if (page.documentId === frame.documentId) page.refused = true;
  });
  await refresh(tabId);
}

/** One call for each page, and only while its tab is the one in view. */
function steerCanary(tabId: number, { documentId }: PageState, isDue: boolean): void {
  const job = canaryJobs.get(tabId);
  if (job && job.documentId === documentId) return;
  cancelCanary(tabId);
  if (!isDue || !documentId) return;
  const abort = new AbortController();
  canaryJobs.set(tabId, { documentId, abort });
  void consultCanary(tabId, documentId, abort.signal);
}

async function consultCanary(tabId: number, documentId: string, signal: AbortSignal): Promise<void> {
  try {
    const passages = (await passagesOf(tabId, documentId)) ?? [];
    const report = inFrame(await screenPassages(passages, { requested: false, withCanary: true, signal }), 0);
    await withTab(tabId, ({ page }) => {
      if (page.documentId === documentId && !signal.aborted) page.canary = report;
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) return;
  canaryJobs.delete(tabId);
  await refresh(tabId);
}

export function cancelCanary(tabId: number): void {
  canaryJobs.get(tabId)?.abort.abort();
  canaryJobs.delete(tabId);
}
