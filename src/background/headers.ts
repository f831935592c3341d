import type { Passage } from '../schema/passage';
import { mayHoldProse } from '../text/prose';
import { type TabState, withUncheckedTab } from './tab-store';

const MAX_REMEMBERED_DOCUMENTS = 30;

interface Response {
  tabId: number;
  frameId: number;
  requestId: string;
  responseHeaders?: { name: string; value?: string }[];
}

/** Keeps the prose in a document's response headers, and in those of the redirects that led to it. */
export function noteHeaders({ tabId, frameId, requestId, responseHeaders = [] }: Response): void {
  if (tabId < 0) return;
  const found = responseHeaders.flatMap(({ name, value = '' }) => (mayHoldProse(value) ? [{ name, value }] : []));
  void withUncheckedTab(tabId, ({ arrivingHeaders }) => {
    const earlier = arrivingHeaders[frameId]?.requestId === requestId ? arrivingHeaders[frameId].passages : [];
    // Negative ids cannot clash with the document's own.
    const passages = found.map(({ name, value }, index): Passage => {
      return {
        id: -1 - earlier.length - index,
        text: value,
        channel: 'header',
        where: name.slice(0, 40),
        hiding: 'markup',
      };
    });
    if (earlier.length + passages.length > 0)
      arrivingHeaders[frameId] = { requestId, passages: [...earlier, ...passages] };
    else delete arrivingHeaders[frameId];
  });
}

/** Hands the headers that last arrived for a frame to the document that has just committed there. */
export function bindHeaders(tab: TabState, frameId: number, documentId: string): void {
  const arrived = tab.arrivingHeaders[frameId];
  if (!arrived) return;
  delete tab.arrivingHeaders[frameId];
  const others = Object.entries(tab.headers).filter(([id]) => id !== tab.page.documentId);
  for (const [id] of others.slice(0, -MAX_REMEMBERED_DOCUMENTS)) delete tab.headers[id];
  tab.headers[documentId] ??= arrived.passages;
}
