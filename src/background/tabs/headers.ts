import { mayHoldProse } from '../../text/prose';
import { note } from './dispatch';

type Response = chrome.webRequest.OnResponseStartedDetails;

/** Keeps the prose in a document's response headers, and in those of the redirects that led to it. */
export function noteHeaders({ tabId, frameId, requestId, method, responseHeaders = [] }: Response): void {
  const headers = responseHeaders.flatMap(({ name, value = '' }) => (mayHoldProse(value) ? [{ name, value }] : []));
  const isPdf = responseHeaders.some(({ name, value = '' }) => /^content-type$/i.test(name) && /pdf/i.test(value));
  const pdfMethod = isPdf ? method : undefined;
  if (tabId >= 0) void note(tabId, { type: 'headersArrived', frameId, requestId, headers, pdfMethod });
}
