import { isElement } from '../../sources/page/dom';
import { early } from '../shared';

/** `document.open()` empties a document, erases every listener in it, and has it "loading" until the page closes it. */
export function watchRewrites(): void {
  new MutationObserver((records) => {
    if (!records.some(({ removedNodes }) => [...removedNodes].some(isElement))) return;
    early().isRewritten = true;
    for (const listen of early().listeners) listen();
  }).observe(document, { childList: true });
}

/** Calls `listen` now, and again after each rewrite. */
export function keepListening(listen: (options: { signal: AbortSignal }) => void): void {
  let last: AbortController | undefined;
  const again = (): void => {
    last?.abort();
    last = new AbortController();
    listen({ signal: last.signal });
  };
  early().listeners.push(again);
  again();
}

/** Whether more of the document is still to come from the network. */
export function isStillParsing(): boolean {
  return document.readyState === 'loading' && !early().isRewritten;
}
