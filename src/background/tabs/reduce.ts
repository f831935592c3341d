import { current, produce } from 'immer';
import { isAlarm } from '../../schema/alarm';
import type { Passage } from '../../schema/source';
import { mergeReports } from '../../screen/report';
import { closeGate, gatedUntil, updateGate } from '../protection/gate';
import { siteRulesFor } from '../protection/site-mode';
import {
  addressOf,
  type Circumstances,
  hasTopReported,
  newPage,
  type PageState,
  type TabEvent,
  type TabState,
  topOf,
  visitOf,
} from './state';
import { silentFrames, statusOf } from './status';

/** How long a small change may be screened while the last verdict stays up. Shorter, and live pages flicker. */
const STALE_MS = 500;
const MAX_REMEMBERED_DOCUMENTS = 30;

type Change<E> = (tab: TabState, event: E, circumstances: Circumstances) => void;

/** A tab's next state. It changes nothing that it is given, and gives the same object when nothing has changed. */
export function reduce(tab: TabState, event: TabEvent, circumstances: Circumstances): TabState {
  const isForGonePage = 'visit' in event && event.visit !== visitOf(tab);
  const isFromGoneDocument =
    'documentId' in event &&
    event.type !== 'committed' &&
    !tab.frames.some(({ documentId }) => documentId === event.documentId);
  if (isForGonePage || isFromGoneDocument) return tab;
  return produce(tab, (draft) => {
    (CHANGES[event.type] as Change<TabEvent>)(draft, event, circumstances);
    const { page } = draft;
    const since = hasTopReported(page) && !hasTopReported(tab.page) ? undefined : page.waitingSince;
    if (silentFrames(draft).count > 0) page.waitingSince = since ?? circumstances.now;
    else delete page.waitingSince;
    applyVerdict(draft, circumstances);
  });
}

const CHANGES: { [Type in TabEvent['type']]: Change<TabEvent & { type: Type }> } = {
  listed(tab, { frames, isActive }) {
    if (JSON.stringify(tab.frames) !== JSON.stringify(frames)) tab.frames = frames;
    tab.isActive = isActive;
    const top = topOf(frames)?.documentId;
    if (tab.page.documentId !== top) tab.page = newPage(top);
    forgetDeparted(tab.page, new Set(frames.map(({ documentId }) => documentId)));
  },
  headersArrived({ arriving }, { frameId, requestId, headers, pdfMethod }) {
    const earlier = arriving[frameId]?.requestId === requestId ? arriving[frameId].passages : [];
    // Negative ids cannot clash with the document's own.
    const passages = headers.map(
      ({ name, value }, index): Passage => ({
        id: -1 - earlier.length - index,
        text: value,
        channel: 'header',
        where: name.slice(0, 40),
        hiding: 'markup',
      }),
    );
    if (earlier.length + passages.length > 0 || pdfMethod)
      arriving[frameId] = { requestId, pdfMethod, passages: [...earlier, ...passages] };
    else delete arriving[frameId];
  },
  committed(tab, { frameId, documentId }) {
    const arrived = tab.arriving[frameId];
    if (!arrived) return;
    delete tab.arriving[frameId];
    const others = Object.keys(tab.responses).filter((id) => id !== tab.page.documentId);
    for (const id of others.slice(0, -MAX_REMEMBERED_DOCUMENTS)) delete tab.responses[id];
    tab.responses[documentId] ??= arrived;
  },
  routed(tab, { documentId }) {
    if (documentId !== tab.page.documentId) return;
    const { modelResult, isShieldLifted, logged, waitingSince, isRefused, answer, ...lasting } = tab.page;
    // A request to screen again is for the route that answers it.
    const answered = hasTopReported(tab.page) && { isRequested: false, mayLiftGate: false };
    tab.page = { ...lasting, ...answered, routes: lasting.routes + 1 };
  },
  changing({ page: { staleAt } }, { documentId, isLarge }, { now }) {
    staleAt[documentId] = Math.min(staleAt[documentId] ?? Infinity, isLarge ? now : now + STALE_MS);
  },
  alarmed({ page }, { documentId, document }) {
    page.documents[documentId] = document;
  },
  reported({ page }, { documentId, document }) {
    page.documents[documentId] = document;
    delete page.staleAt[documentId];
  },
  added({ page }, { documentId, document }, { settings }) {
    const known = page.documents[documentId];
    // Changes alone say nothing of a page whose other text has no verdict.
    if (!known) return;
    const lost = known.gaps.filter(({ code }) => code === 'changes-unscreened');
    const report = mergeReports([known.report, document.report], settings);
    page.documents[documentId] = { ...document, report, gaps: [...document.gaps, ...lost] };
    delete page.staleAt[documentId];
  },
  skipped({ page }, { documentId }) {
    delete page.staleAt[documentId];
  },
  failed({ page }, { documentId }) {
    page.documents[documentId]?.gaps.push({ code: 'changes-unscreened' });
    delete page.staleAt[documentId];
  },
  refused({ page }, { documentId }) {
    if (documentId === page.documentId) page.isRefused = true;
  },
  modelsDone({ page }, { modelResult }) {
    page.modelResult = modelResult;
  },
  shielded({ page }, { frameId, cutStatuses }) {
    page.cutStatuses[frameId] = cutStatuses;
  },
  rescreened(tab, { because }, { settings }) {
    const { documentId, routes, hasNotice, modelResult, ...earlier } = tab.page;
    const afresh = { ...newPage(documentId), routes, hasNotice };
    if (because === 'request') {
      tab.page = { ...afresh, isRequested: true, mayLiftGate: true };
      return;
    }
    // Only the operator's request undoes what they lifted. A tab that is not in view will not ask the models again soon.
    const { gatedFor, isShieldLifted, logged, answer } = earlier;
    const standing = modelResult?.report.findings.filter(
      ({ tier }) => (tier === 'canary' && settings.enable_canary) || (tier === 'llm' && settings.enable_llm),
    );
    const keepsAlarm = because === 'settings' && modelResult && standing?.length;
    tab.page = {
      ...afresh,
      gatedFor,
      isShieldLifted,
      logged,
      answer,
      mayLiftGate: because === 'dismissal' || earlier.mayLiftGate,
      modelResult: keepsAlarm ? { ...modelResult, isOutdated: true } : undefined,
    };
  },
  shieldSwitched({ page }, { isOn }) {
    page.isShieldLifted = !isOn;
  },
  gateLifted(tab) {
    tab.gate = undefined;
  },
  answered(tab, { answer, closesGate }, circumstances) {
    tab.page.answer = answer;
    const { isProtected } = siteRulesFor(addressOf(tab), circumstances.settings);
    if (closesGate && isProtected && !gatedUntil(tab, circumstances)) closeGate(tab, circumstances);
  },
};

/** A verdict is of what is there now. The gate and the history keep the alarm of a frame that has gone. */
function forgetDeparted(page: PageState, live: ReadonlySet<string>): void {
  for (const documentId of Object.keys({ ...page.documents, ...page.staleAt })) {
    if (live.has(documentId)) continue;
    const frame = page.documents[documentId]?.report.findings[0]?.frame;
    if (frame !== undefined) delete page.cutStatuses[frame];
    delete page.documents[documentId];
    delete page.staleAt[documentId];
  }
  if (Object.keys(page.modelResult?.cuts ?? {}).some((documentId) => !live.has(documentId)))
    page.modelResult = undefined;
}

/** What a verdict calls for: the gate, the notice and an entry in the history. */
function applyVerdict(tab: TabState, circumstances: Circumstances): void {
  const status = statusOf(current(tab), circumstances);
  const { isProtected } = siteRulesFor(addressOf(tab), circumstances.settings);
  // A notice would stand in the way of an agent's clicks.
  const isForAPerson = isProtected && !circumstances.settings.agent_browser;
  const { page } = tab;
  if (status.kind !== 'screening')
    page.hasNotice = isForAPerson && status.kind === 'screened' && status.report.verdict === 'BLOCK';
  if (status.kind !== 'screened') return;
  const { verdict } = status.report;
  // A BLOCK cannot get worse, and the frame that holds it may be gone before the others have reported.
  const isComplete = verdict === 'BLOCK' || (hasTopReported(page) && Object.keys(page.staleAt).length === 0);
  if (hasTopReported(page)) page.isSettled = true;
  if (isProtected) updateGate(tab, status, circumstances);
  // A page is logged when it alarms, again if it gets worse, and once for each request.
  const [lead] = status.report.findings;
  const mark = `${verdict} ${lead?.frame} ${lead?.passage}`;
  const isWorse = isAlarm(verdict) && page.logged !== 'BLOCK' && mark !== page.loggedFor;
  const isDue = isComplete && !(page.isRequested && status.canaryPending);
  if (isDue && (isWorse || (page.isRequested && !page.logged)))
    Object.assign(page, { logged: verdict, loggedFor: mark });
}
