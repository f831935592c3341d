import type { Batch } from '../schema/messages';
import type { Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { TabStatus } from '../schema/views';
import { isAlarm, mergeReports, toReport } from '../screen/report';
import { counted } from '../text/labels';
import type { FrameState, LiveFrame, PageState } from './tab-store';

export const FRAME_DEADLINE_MS = 2000;

/** Longer than the largest page takes to read. */
const PAGE_DEADLINE_MS = 90_000;

const OPAQUE: Record<Exclude<NonNullable<Batch['opaque']>, 'frames'>, string> = {
  pdf: 'extensions cannot read the PDF viewer. Select text in it and use "Screen selection".',
  picture: 'this is a picture or a media file, and Page Canary reads only text.',
  canvas: 'this page is drawn on a canvas, and Page Canary cannot read pixels.',
};

export interface Situation {
  page: PageState;
  frames: readonly LiveFrame[];
  settings: Settings;
  isActive: boolean;
  /** Documents whose text has arrived and is being screened. */
  busy: ReadonlySet<string>;
  /** One of them has been at it for long enough that the last verdict should not stand meanwhile. */
  isStale: boolean;
}

export function statusOf(situation: Situation): TabStatus {
  const { page, frames, settings } = situation;
  const top = frames.find((frame) => frame.frameId === 0);
  const topState = top && page.frames[top.documentId];
  if (!topState) {
    const reason = refusalOf(top, page);
    if (reason) return { kind: 'unscreened', reason };
  }
  const silent = silentFrames(situation).count;
  const isOverdue =
    topState !== undefined && silent > 0 && Date.now() - (page.waitingSince ?? Date.now()) >= FRAME_DEADLINE_MS;
  const report = tabReport(situation, isOverdue ? silent : 0);
  if (!isAlarm(report.verdict)) {
    const isWaiting = frames.some(({ documentId }) => situation.busy.has(documentId) && !page.frames[documentId]);
    if (!topState || situation.isStale || (!page.settled && (isWaiting || (silent > 0 && !isOverdue))))
      return { kind: 'screening' };
    const opaque = opaqueKind(topState, Object.values(page.frames));
    if (opaque) return { kind: 'unscreened', reason: OPAQUE[opaque] };
  }
  const canaryPending = settings.enable_canary && situation.isActive && !page.canary && report.verdict !== 'BLOCK';
  return { kind: 'screened', report, canaryPending };
}

/** Frames that should report and have not. The browser does not list a frame that is still being fetched. */
export function silentFrames({ page, frames: all, busy }: Pick<Situation, 'page' | 'frames' | 'busy'>): {
  listed: LiveFrame[];
  count: number;
} {
  // A blank frame is waited for only if its parent counts it.
  const frames = all.filter(
    ({ frameId, url, documentId }) =>
      frameId === 0 || url !== 'about:blank' || page.frames[documentId] || busy.has(documentId),
  );
  const listed = frames.filter(
    ({ documentId, errorOccurred }) => !errorOccurred && !page.frames[documentId] && !busy.has(documentId),
  );
  const expected = frames.reduce((sum, frame) => sum + (page.frames[frame.documentId]?.childFrames ?? 0), 1);
  const known = frames.length + Object.values(page.frames).filter(({ unlisted }) => unlisted).length;
  return { listed, count: listed.length + Math.max(0, expected - known) };
}

/** A page that only frames others is as opaque as they all are. */
function opaqueKind(top: FrameState, all: readonly FrameState[]): keyof typeof OPAQUE | undefined {
  const kinds = (top.opaque === 'frames' ? all : [top]).map(({ opaque }) => opaque).filter((kind) => kind !== 'frames');
  return kinds.includes(undefined) ? undefined : kinds[0];
}

function refusalOf(top: LiveFrame | undefined, page: PageState): string | undefined {
  if (top?.errorOccurred) return 'the page did not load.';
  if (top?.url.startsWith('file:') && page.refused) {
    return 'to screen local files, switch on "Allow access to file URLs" in the extension\'s details.';
  }
  if (!top || page.refused || !/^(?:https?|file):/.test(top.url))
    return 'the browser does not let extensions read this page.';
  const isOverdue = Date.now() - (page.waitingSince ?? Date.now()) > PAGE_DEADLINE_MS;
  return isOverdue ? 'the page did not answer. Reload it.' : undefined;
}

function tabReport({ page, frames, settings }: Situation, overdueFrames: number): Report {
  const parts = Object.values(page.frames);
  const merged = mergeReports(
    parts.map((part) => part.report),
    settings,
  );
  const unread = [...merged.unread, ...parts.flatMap((part) => part.unread)];
  if (overdueFrames > 0) unread.push(`${counted(overdueFrames, 'frame')} did not report in time and went unread.`);
  if (frames.some((frame) => frame.frameId !== 0 && page.frames[frame.documentId]?.opaque === 'pdf')) {
    unread.push('A PDF inside the page went unread.');
  }
  // The canary's screen read the top frame a second time, so only its findings and its own coverage are new.
  const withCanary = page.canary ? mergeReports([merged, page.canary], settings) : merged;
  const canary = page.canary?.coverage.find(({ tier }) => tier === 'canary');
  const coverage = merged.coverage.map((entry) => {
    if (entry.tier !== 'canary' || !canary) return entry;
    const isOutgrown = canary.status === 'ran' && canary.characters < entry.total;
    return { ...canary, total: entry.total, status: isOutgrown ? ('sampled' as const) : canary.status };
  });
  return toReport({ ...withCanary, coverage, unread: [...new Set(unread)] }, settings);
}
