import { READER_SCRIPT } from '../../schema/agent-scripts';
import {
  type Notice,
  type ReplyTo,
  type ToContent,
  type ToContentReplies,
  toContentReplySchemas,
} from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { Passage } from '../../schema/source';
import { type LiveFrame, type TabState, topOf } from './state';

/** A frame, the one document that must still be in it, or with neither, every frame. */
type Target = chrome.tabs.MessageSendOptions;
type Reply<M extends ToContent> = ReplyTo<ToContentReplies, M['type']> | undefined;

/** These cannot wait until a page that is still loading gets its reader. */
const NEEDS_READER = /^(?:excerpt|notice|clipboard|passages)$/;

/** The document's checked reply, or nothing where no content script runs. */
export async function tell<M extends ToContent>(tabId: number, target: Target, message: M): Promise<Reply<M>> {
  const send = (): Promise<unknown> => chrome.tabs.sendMessage(tabId, message, target);
  const reply = await send()
    .catch(async () =>
      NEEDS_READER.test(message.type) && (await inject(tabId, target, [READER_SCRIPT])) ? send() : undefined,
    )
    .catch(() => undefined);
  return toContentReplySchemas[message.type as keyof ToContentReplies]?.safeParse(reply).data as Reply<M>;
}

export async function showNotice(tabId: number, target: Target, notice: Notice): Promise<boolean> {
  const reply = await tell(tabId, target, { type: 'notice', notice });
  if (typeof reply !== 'number') return reply === true;
  return (await tell(tabId, { frameId: 0 }, { type: 'notice', notice, atFrame: reply })) === true;
}

/** The browser lists no blob: or javascript: frame, so each of those in `known` is asked whether it is still there. */
export async function liveFrames(tabId: number, known: readonly LiveFrame[] = []): Promise<LiveFrame[]> {
  const all = (await chrome.webNavigation.getAllFrames({ tabId }).catch(() => undefined)) ?? [];
  const frames = new Map<string, LiveFrame>();
  // Firefox lists only active frames, and does not say so.
  for (const { documentId, frameId, url, errorOccurred, documentLifecycle = 'active' } of all)
    if (documentLifecycle === 'active') frames.set(documentId, { documentId, frameId, url, errorOccurred });
  const top = topOf([...frames.values()]);
  const isSamePage = !top || top.documentId === topOf(known)?.documentId;
  const unlisted = known.filter(
    ({ isUnlisted, frameId }) => isSamePage && isUnlisted && !all.some((listed) => listed.frameId === frameId),
  );
  await Promise.all(
    unlisted.map(async (frame) => {
      // A frame that is too busy to answer is still there, and must not hold up the tab.
      const isBusy = new Promise((resolve) => setTimeout(resolve, 200, true));
      if (await Promise.race([tell(tabId, { documentId: frame.documentId }, { type: 'ping' }), isBusy]))
        frames.set(frame.documentId, frame);
    }),
  );
  return [...frames.values()].sort((a, b) => a.frameId - b.frameId);
}

/** All that each document of a tab has read of itself, after its response headers. */
export function passagesOf(
  tabId: number,
  { frames, responses }: TabState,
): Promise<(LiveFrame & { passages: Passage[] })[]> {
  return Promise.all(
    frames.map(async (frame) => {
      const { documentId } = frame;
      const own = await tell(tabId, { documentId }, { type: 'passages' });
      return { ...frame, passages: own ? [...(responses[documentId]?.passages ?? []), ...own] : [] };
    }),
  );
}

/** Asks a silent document to report, first giving it a content script if it has none. False if the browser refuses. */
export async function wake(tabId: number, documentId: string): Promise<boolean> {
  if (await tell(tabId, { documentId }, { type: 'report' })) return true;
  return inject(tabId, { documentId }, [READER_SCRIPT]);
}

/** A frame that a javascript: address wrote is not listed, and is given no content script. */
export async function wakeUnlisted(tabId: number): Promise<void> {
  const hasScript = (): boolean => {
    const early = Reflect.get(globalThis, Symbol.for('page-canary shared'))?.early;
    return early?.document === document && (!early.isDue || early.hasReader === true);
  };
  const frames = await chrome.scripting
    .executeScript({ target: { tabId, allFrames: true }, func: hasScript, injectImmediately: true })
    .catch(() => []);
  for (const { documentId, result } of frames) if (result === false) void wake(tabId, documentId);
}

export function inject(tabId: number, { documentId, frameId }: Target, files: string[]): Promise<boolean> {
  const where = documentId
    ? { documentIds: [documentId] }
    : frameId === undefined
      ? { allFrames: true }
      : { frameIds: [frameId] };
  return chrome.scripting.executeScript({ target: { tabId, ...where }, files, injectImmediately: true }).then(
    () => true,
    () => false,
  );
}

export function inFrame(report: Report, frame: number): Report {
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, frame })) };
}
