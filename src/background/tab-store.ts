import { storage } from 'wxt/utils/storage';
import type { Batch, Fates } from '../schema/messages';
import type { Passage } from '../schema/passage';
import type { Report, Verdict } from '../schema/report';
import type { Answer } from '../schema/views';

/** What the browser says of one frame. */
export interface LiveFrame {
  documentId: string;
  frameId: number;
  url: string;
  errorOccurred: boolean;
}

export interface FrameState extends Pick<Batch, 'unread' | 'childFrames' | 'opaque'> {
  report: Report;
  /** The browser leaves this frame out of its list. */
  unlisted: boolean;
}

/** Everything known of the page in a tab. It starts afresh whenever the top document changes. */
export interface PageState {
  documentId?: string;
  frames: Record<string, FrameState>;
  /** The report of the one screen that included the language models. */
  models?: Report;
  shieldedModels?: boolean;
  /** The operator asked for this screen, so the language models read all of the page. */
  isRequested?: boolean;
  mayLiftGate?: boolean;
  /** This page's BLOCK has closed the gate once, and does not undo the operator's lifting it. */
  closedGate?: boolean;
  isShieldLifted?: boolean;
  /** What the shield did, by frame. */
  fates: Record<number, Fates>;
  /** Marks the order that each document's guard was last given. */
  guards: Record<string, string>;
  logged?: Verdict;
  /** Since when some frame has been silent. The wait for the others starts once the top frame has reported. */
  waitingSince?: number;
  hadTop?: boolean;
  /** A verdict has been shown, so a late frame does not bring "Screening" back. */
  settled?: boolean;
  /** The browser refused to run the content script. */
  refused?: boolean;
  noticeShown?: boolean;
  answer?: Answer;
}

export interface TabState {
  page: PageState;
  gate?: { until: number; source: string };
  /** Prose from response headers: by frame until the document commits, then by document, for back and forward. */
  arrivingHeaders: Record<number, { requestId: string; passages: Passage[] }>;
  headers: Record<string, Passage[]>;
}

const queues = new Map<number, Promise<unknown>>();

/** The states that this worker has touched, each with the JSON last saved of it. */
const known = new Map<number, { tab: TabState; saved: string }>();

/**
 * Runs `change` on a tab's state, one caller at a time, and saves it. The state is kept in session storage,
 * so it outlasts the worker, and it is checked against the tab's real frames every time, so it never outlasts its page.
 */
export function withTab<T>(tabId: number, change: (tab: TabState, frames: LiveFrame[]) => T | Promise<T>): Promise<T> {
  return withUncheckedTab(tabId, async (tab) => {
    const frames = await liveFrames(tabId);
    const documentId = topOf(frames)?.documentId;
    if (tab.page.documentId !== documentId) tab.page = newPage(documentId);
    return change(tab, frames);
  });
}

/** For what belongs to the tab and not to its page. It spares the browser a question while a page is loading. */
export function withUncheckedTab<T>(tabId: number, change: (tab: TabState) => T | Promise<T>): Promise<T> {
  const run = async (): Promise<T> => {
    const entry = known.get(tabId) ?? (await load(tabId));
    const { tab } = entry;
    const result = await change(tab);
    const json = JSON.stringify(tab);
    if (json !== entry.saved) await save(tabId, tab);
    known.set(tabId, { tab, saved: json });
    return result;
  };
  const turn = (queues.get(tabId) ?? Promise.resolve()).then(run, run);
  queues.set(tabId, turn);
  return turn;
}

async function load(tabId: number): Promise<{ tab: TabState; saved: string }> {
  const tab = (await storage.getItem<TabState>(keyOf(tabId))) ?? { page: newPage(), arrivingHeaders: {}, headers: {} };
  return { tab, saved: JSON.stringify(tab) };
}

/** When storage is full the old verdict must not stay there. The next worker has the page report again. */
async function save(tabId: number, tab: TabState): Promise<void> {
  await storage
    .setItem(keyOf(tabId), tab)
    .catch(() => storage.setItem(keyOf(tabId), { ...tab, page: newPage() }))
    .catch(() => storage.removeItem(keyOf(tabId)));
}

export function newPage(documentId?: string): PageState {
  return { documentId, frames: {}, fates: {}, guards: {} };
}

export function topOf(frames: readonly LiveFrame[]): LiveFrame | undefined {
  return frames.find(({ frameId }) => frameId === 0);
}

export function hasDeparted(documentId: string, frames: readonly LiveFrame[]): boolean {
  return !frames.some((frame) => frame.documentId === documentId);
}

export async function forgetTab(tabId: number): Promise<void> {
  await Promise.allSettled([queues.get(tabId)]);
  queues.delete(tabId);
  known.delete(tabId);
  await storage.removeItem(keyOf(tabId));
}

export async function liveFrames(tabId: number): Promise<LiveFrame[]> {
  const frames = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  // Firefox lists only active frames, and does not say so.
  return frames.filter((frame) => (frame.documentLifecycle ?? 'active') === 'active');
}

export function siteOf({ url = '' }: { url?: string }): string {
  const address = URL.parse(url);
  return address?.protocol === 'file:' ? 'a local file' : (address?.host ?? '');
}

function keyOf(tabId: number): `session:${string}` {
  return `session:tab-${tabId}`;
}
