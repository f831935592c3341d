import { isAlarm } from '../../schema/alarm';
import type { Gap, Refusal } from '../../schema/gaps';
import type { Report } from '../../schema/report';
import type { Settings } from '../../schema/settings';
import type { TabStatus } from '../../schema/views';
import { mergeReports, toReport } from '../../screen/report';
import { siteRulesFor } from '../protection/site-mode';
import {
  addressOf,
  type Circumstances,
  type DocumentState,
  hasTopReported,
  type LiveFrame,
  type TabState,
  topOf,
} from './state';

const FRAME_DEADLINE_MS = 2000;
/** Longer than the largest page takes to read. */
const PAGE_DEADLINE_MS = 90_000;
const WAKE_MS = 700;

/** What the icon, the popup and the shield are drawn from. */
export function statusOf(tab: TabState, { now, settings }: Circumstances): TabStatus {
  const { page } = tab;
  if (siteRulesFor(addressOf(tab), settings).siteMode === 'paused') return { kind: 'unscreened', refusal: 'paused' };
  const top = page.documents[page.documentId ?? ''];
  const waited = now - (page.waitingSince ?? now);
  const refusal = top ? undefined : refusalOf(tab, waited);
  if (refusal) return { kind: 'unscreened', refusal };

  const silent = silentFrames(tab).count;
  const isOverdue = top !== undefined && silent > 0 && waited >= FRAME_DEADLINE_MS;
  const report = tabReport(tab, isOverdue ? silent : 0, settings);
  if (!isAlarm(report.verdict)) {
    const isStale = Object.values(page.staleAt).some((at) => at <= now);
    const isWaiting = Object.keys(page.staleAt).some((id) => !page.documents[id]) || (silent > 0 && !isOverdue);
    if (!top || isStale || (isWaiting && !page.isSettled)) return { kind: 'screening' };
    const opaque = opaqueKind(top, Object.values(page.documents));
    if (opaque) return { kind: 'unscreened', refusal: opaque };
  }
  const wantsModels = Object.values(page.documents).some((part) =>
    part.report.coverage.some(({ cause }) => cause === 'deferred'),
  );
  const isOwed = page.modelResult ? page.modelResult.isOutdated === true : report.verdict !== 'BLOCK';
  return { kind: 'screened', report, canaryPending: wantsModels && isOwed };
}

/** When the status may change with no event, or a silent frame should be woken. */
export function nextLookAt(tab: TabState, status: TabStatus, now: number): number | undefined {
  const { page } = tab;
  const deadline = (page.waitingSince ?? -Infinity) + FRAME_DEADLINE_MS;
  const isWaiting = hasTopReported(page) ? now <= deadline : status.kind === 'screening';
  const times = [...Object.values(page.staleAt), deadline, ...(isWaiting ? [now + WAKE_MS] : [])].filter(
    (at) => at > now,
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** Frames that should report and have not. The browser does not list a frame that is still being fetched. */
export function silentFrames({ page, frames: all }: TabState): { listed: LiveFrame[]; missing: number; count: number } {
  const hasSpoken = ({ documentId }: LiveFrame): boolean => documentId in page.documents || documentId in page.staleAt;
  // A blank frame is waited for only if its parent counts it.
  const frames = all.filter((frame) => frame.frameId === 0 || frame.url !== 'about:blank' || hasSpoken(frame));
  const listed = frames.filter((frame) => !frame.errorOccurred && !hasSpoken(frame));
  const expected = frames.reduce((sum, frame) => sum + (page.documents[frame.documentId]?.childFrames ?? 0), 1);
  const missing = Math.max(0, expected - frames.length);
  const blank = missing > 0 ? all.filter((frame) => !frames.includes(frame)) : [];
  return { listed: [...listed, ...blank], missing, count: listed.length + missing };
}

/** A page that only frames others is as opaque as they all are. */
function opaqueKind(top: DocumentState, all: readonly DocumentState[]): Refusal | undefined {
  const kinds = (top.opaque === 'frames' ? all : [top]).map(({ opaque }) => opaque).filter((kind) => kind !== 'frames');
  return kinds.includes(undefined) ? undefined : kinds[0];
}

function refusalOf({ frames, page }: TabState, waited: number): Refusal | undefined {
  const top = topOf(frames);
  if (top?.errorOccurred) return 'not-loaded';
  if (top?.url.startsWith('file:') && page.isRefused) return 'file-access';
  if (!top || page.isRefused || !/^(?:https?|file|blob):/.test(top.url)) return 'forbidden';
  return waited > PAGE_DEADLINE_MS ? 'no-answer' : undefined;
}

function tabReport({ page }: TabState, overdueFrames: number, settings: Settings): Report {
  const parts = Object.values(page.documents);
  const merged = mergeReports(
    parts.map((part) => part.report),
    settings,
  );
  const gaps: Gap[] = [...merged.gaps, ...parts.flatMap((part) => part.gaps)];
  if (overdueFrames > 0) gaps.push({ code: 'frames-silent', count: overdueFrames });
  if (Object.entries(page.documents).some(([id, { opaque }]) => id !== page.documentId && opaque?.startsWith('pdf')))
    gaps.push({ code: 'pdf-inside' });
  // The models' screen read the page a second time, so only its findings and the models' own coverage are new.
  const byModels = page.modelResult?.report;
  const coverage = merged.coverage.map((entry) => {
    const later = byModels?.coverage.find(({ tier }) => tier === entry.tier);
    if (!later || (entry.tier !== 'canary' && entry.tier !== 'llm')) return entry;
    const isOutgrown = later.status === 'ran' && later.characters < entry.total;
    return { ...later, total: entry.total, status: isOutgrown ? ('sampled' as const) : later.status };
  });
  return toReport(
    {
      ...(byModels ? mergeReports([merged, byModels], settings) : merged),
      concealed: merged.concealed,
      coverage,
      gaps,
    },
    settings,
  );
}
