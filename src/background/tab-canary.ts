import { screenPassages } from './engine';
import { inFrame, passagesOf } from './frames';
import { type PageState, withTab } from './tab-store';

const jobs = new Map<number, { documentId: string; abort: AbortController }>();

/** Starts a page's one canary call when it is due, and cancels a call for a page that the tab has left. */
export function steerCanary(tabId: number, { documentId }: PageState, isDue: boolean, onDone: () => unknown): void {
  const job = jobs.get(tabId);
  if (job && job.documentId === documentId) return;
  cancelCanary(tabId);
  if (!isDue || !documentId) return;
  const abort = new AbortController();
  jobs.set(tabId, { documentId, abort });
  void consult(tabId, documentId, abort.signal).then(() => abort.signal.aborted || onDone());
}

export function cancelCanary(tabId: number): void {
  jobs.get(tabId)?.abort.abort();
  jobs.delete(tabId);
}

async function consult(tabId: number, documentId: string, signal: AbortSignal): Promise<void> {
  try {
    const passages = (await passagesOf(tabId, documentId)) ?? [];
    const report = inFrame(await screenPassages(passages, { requested: false, withCanary: true, signal }), 0);
    await withTab(tabId, ({ page }) => {
      if (page.documentId === documentId && !signal.aborted) page.canary = report;
    });
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (!signal.aborted) jobs.delete(tabId);
}
