import type { Batch } from '../schema/messages';
import type { Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { TabStatus } from '../schema/views';
import { isAlarm, mergeReports, toReport } from '../screen/report';
import { DEFERRED } from '../screen/work';
import { counted, PDF_UNREAD } from '../text/labels';
import { type FrameState, type LiveFrame, type PageState, topOf } from './tab-store';

export const FRAME_DEADLINE_MS = 2000;

/** Longer than the largest page takes to read. */
const PAGE_DEADLINE_MS = 90_000;

const OPAQUE: Record<Exclude<NonNullable<Batch['opaque']>, 'frames'>, string> = {
  pdf: 'extensions cannot read the PDF viewer. Select text in it and use "Screen selection".',
  picture: 'this is a picture or a media file, and Page Canary reads only text.',
  canvas: 'this page is drawn on a canvas, and Page Canary cannot read pixels.',
};

interface Situation {
  page: PageState;
  frames: readonly LiveFrame[];
  settings: Settings;
  isActive: boolean;
  /** Documents whose text has arrived and is being screened. */
  busy: ReadonlySet<string>;
  /** One of them has been at it for long enough that the last verdict should not stand meanwhile. */
  isStale: boolean;
  /** How many frames should report and have not. */
  silent: number;
}

export function statusOf(situation: Situation): TabStatus {
  const { page, frames, silent } = situation;
  const top = topOf(frames);
  const topState = top && page.frames[top.documentId];
  if (!topState) {
    const reason = refusalOf(top, page);
    if (reason) return { kind: 'unscreened', reason };
  }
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
  const wantsModels = Object.values(page.frames).some((frame) =>
    frame.report.coverage.some(({ reason }) => reason === DEFERRED.reason),
  );
  const canaryPending =
    wantsModels && (situation.isActive || page.isRequested === true) && !page.models && report.verdict !== 'BLOCK';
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
    unread.push(PDF_UNREAD);
  }
  // The models' screen read the page a second time, so only its findings and the models' own coverage are new.
  const withModels = page.models ? mergeReports([merged, page.models], settings) : merged;
  const coverage = merged.coverage.map((entry) => {
    const later = page.models?.coverage.find(({ tier }) => tier === entry.tier);
    if (!later || (entry.tier !== 'canary' && entry.tier !== 'llm')) return entry;
    const isOutgrown = later.status === 'ran' && later.characters < entry.total;
    return { ...later, total: entry.total, status: isOutgrown ? ('sampled' as const) : later.status };
  });
  return toReport({ ...withModels, coverage, unread: [...new Set(unread)] }, settings);
}
