import { mayHoldProse } from '../../text/prose';
import { note } from './dispatch';

interface Response {
  tabId: number;
  frameId: number;
  requestId: string;
  responseHeaders?: { name: string; value?: string }[];
}

/** Keeps the prose in a document's response headers, and in those of the redirects that led to it. */
export function noteHeaders({ tabId, frameId, requestId, responseHeaders = [] }: Response): void {
  const headers = responseHeaders.flatMap(({ name, value = '' }) => (mayHoldProse(value) ? [{ name, value }] : []));
  if (tabId >= 0) void note(tabId, { type: 'headersArrived', frameId, requestId, headers });
}
