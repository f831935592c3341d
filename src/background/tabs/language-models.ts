import { isAlarm } from '../../schema/alarm';
import type { Cut } from '../../schema/source';
import { runJob } from '../jobs';
import { currentSettings, screenSource } from '../screener';
import type { TabView } from './dispatch';
import { passagesOf, tell } from './frames';
import { hasTopReported, type ModelResult, type TabEvent, type TabState, visitOf } from './state';

const running = new Map<number, { visit: string; abort: AbortController; done: Promise<unknown> }>();

/** Starts a page's one screen with the language models when it is due, and cancels one for a page that the tab has left. */
export function updateModels(
  tabId: number,
  { tab, status }: TabView,
  report: (event: TabEvent) => Promise<unknown>,
): void {
  const { page } = tab;
  const visit = visitOf(tab);
  if (running.get(tabId)?.visit === visit) return;
  cancelModels(tabId);
  const isQuiet = hasTopReported(page) && Object.keys(page.staleAt).length === 0;
  if (status.kind !== 'screened' || !status.canaryPending || !isQuiet || !(tab.isActive || page.isRequested)) return;
  const abort = new AbortController();
  const done = screenWithModels(tabId, tab, abort.signal)
    .then((modelResult) => abort.signal.aborted || report({ type: 'modelsDone', visit, modelResult }))
    .catch((error: unknown) => {
      if (!abort.signal.aborted) throw error;
    })
    .finally(() => abort.signal.aborted || running.delete(tabId));
  running.set(tabId, { visit, abort, done });
  // Should the worker die meanwhile, only the page can wake it.
  void tell(tabId, { documentId: page.documentId }, { type: 'standBy' });
}

export async function awaitModels(tabId: number): Promise<void> {
  await running.get(tabId)?.done;
}

export function cancelModels(tabId: number): void {
  running.get(tabId)?.abort.abort();
  running.delete(tabId);
}

async function screenWithModels(tabId: number, tab: TabState, signal: AbortSignal): Promise<ModelResult> {
  const all = (await passagesOf(tabId, tab)).flatMap(({ passages, documentId, frameId }) =>
    passages.map((passage, index) => ({ passage, documentId, frameId, isFirst: index === 0 })),
  );
  // Ids are unique only within a document, so the whole tab's passages are numbered afresh.
  const ids = new Map(all.map(({ documentId, passage }, index) => [`${documentId} ${passage.id}`, index]));
  const passages = all.map(({ passage, documentId, isFirst }) => ({
    ...passage,
    id: ids.get(`${documentId} ${passage.id}`) ?? 0,
    isApart: passage.isApart || isFirst,
  }));
  const ownOf = (id: number) => all[id] as (typeof all)[number];
  const inOwnDocument = <T extends Cut>(cut: T): T => ({ ...cut, passage: ownOf(cut.passage).passage.id });

  const source = { passages, gaps: [] };
  const { report, withhold } = await (tab.page.isRequested
    ? runJob(tabId, 'page', (job) => screenSource(source, { signal, ...job }))
    : screenSource(source, { profile: (await currentSettings()).agent_browser ? 'agent' : 'browsing', signal }));
  const cuts: ModelResult['cuts'] = {};
  for (const cut of isAlarm(report.verdict) ? await withhold() : []) {
    const { documentId } = ownOf(cut.passage);
    cuts[documentId] = [...(cuts[documentId] ?? []), inOwnDocument(cut)];
  }
  const findings = report.findings.map((finding) => ({
    ...inOwnDocument(finding),
    continues: finding.continues?.map(inOwnDocument),
    frame: ownOf(finding.passage).frameId,
  }));
  return { report: { ...report, findings }, cuts };
}
