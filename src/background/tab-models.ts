import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import { screenPassages } from './engine';
import { passagesOf, tell } from './frames';
import { runJob } from './jobs';
import { liveFrames, type PageState, withTab } from './tab-store';

const consultations = new Map<number, { documentId: string; abort: AbortController; done: Promise<unknown> }>();

/** Starts a page's one screen with the language models when it is due, and cancels one for a page that the tab has left. */
export function steerModels(tabId: number, page: PageState, isDue: boolean, onDone: () => unknown): void {
  const { documentId, isRequested = false } = page;
  const running = consultations.get(tabId);
  if (running && running.documentId === documentId) return;
  cancelModels(tabId);
  if (!isDue || !documentId) return;
  const abort = new AbortController();
  const done = consult(tabId, documentId, isRequested, abort.signal).then(() => abort.signal.aborted || onDone());
  consultations.set(tabId, { documentId, abort, done });
  // Should the worker die meanwhile, only the page can wake it.
  void tell(tabId, { documentId }, { type: 'standBy' });
}

export async function awaitModels(tabId: number): Promise<void> {
  await consultations.get(tabId)?.done;
}

export function cancelModels(tabId: number): void {
  consultations.get(tabId)?.abort.abort();
  consultations.delete(tabId);
}

async function consult(tabId: number, documentId: string, requested: boolean, signal: AbortSignal): Promise<void> {
  try {
    const all = await passagesOfTab(tabId);
    // Ids are unique only within a document.
    const passages = all.map((passage, id) => ({ ...passage, id }));
    const request = { requested, withModels: true, signal };
    const report = await (requested
      ? runJob(tabId, 'page', (job) => screenPassages(passages, { ...request, ...job }))
      : screenPassages(passages, request));
    const findings: Report['findings'] = report.findings.map((finding) => {
      const { id = 0, frame } = all[finding.passage] ?? {};
      return { ...finding, passage: id, frame };
    });
    await withTab(tabId, ({ page }) => {
      if (page.documentId === documentId && !signal.aborted) page.models = { ...report, findings };
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (!signal.aborted) consultations.delete(tabId);
}

async function passagesOfTab(tabId: number): Promise<(Passage & { frame: number })[]> {
  const lists = (await liveFrames(tabId)).map(async ({ documentId, frameId: frame }) =>
    ((await passagesOf(tabId, documentId)) ?? []).map((passage) => ({ ...passage, frame })),
  );
  return (await Promise.all(lists)).flat();
}
