import { isBlank } from '../sources/page/dom';
import { isDelayFrame } from './agent/delay-load';
import { watchTyping } from './reading/focus';
import { whenIdle } from './reading/idle';
import { isStillParsing, keepListening, watchRewrites } from './reading/rewrites';
import { early, shared } from './shared';
import { tellWorker } from './worker-link';

// Every frame runs this before its own scripts, so it holds only what cannot wait. The worker injects the rest later.

/** A page that is still loading by now is read as it stands, and again as it grows. */
const MAX_WAIT_FOR_LOAD_MS = 3000;
/** A parsed page gets this long to finish loading before we take its main thread. */
const LET_LOAD_MS = 1000;

export const REPLACED_EVENT = 'page-canary-succession';

export function bootstrap(): void {
  // It names the document, since a frame's first page inherits the blank one's window.
  if (shared.early?.document === document || isDelayFrame()) return;
  const due = Promise.withResolvers<void>();
  shared.early = {
    document,
    due: due.promise,
    listeners: [],
    loaded: new WeakSet(),
    typedInto: new WeakSet(),
    drafts: new WeakMap(),
  };
  if (document.readyState !== 'loading') dispatchEvent(new Event(REPLACED_EVENT));
  watchRewrites();
  whenFilled(() => {
    setTimeout(due.resolve, MAX_WAIT_FOR_LOAD_MS);
    keepListening((options) => listen(options, due.resolve));
  });
  void due.promise.then(() => {
    early().isDue = true;
    askForReader();
  });
}

/** Some pages hold hundreds of empty frames, and reading each would lay the whole page out again. */
export function whenFilled(start: () => void): void {
  const observer = new MutationObserver(() => {
    if (isBlank(document)) return;
    observer.disconnect();
    start();
  });
  if (window !== top && isBlank(document)) observer.observe(document, { childList: true, subtree: true });
  else start();
}

function listen({ signal }: { signal: AbortSignal }, onDue: () => void): void {
  watchTyping();
  // The first capturing listener on the window is the first to hear.
  for (const type of ['paste', 'drop', 'copy', 'cut', 'dragstart'])
    addEventListener(type, (event) => shared.early?.onTransfer?.(event), { capture: true, signal });
  const onReadyState = (): void =>
    void setTimeout(() => whenIdle(onDue), document.readyState === 'complete' ? 0 : LET_LOAD_MS);
  document.addEventListener('readystatechange', onReadyState, { capture: true, signal });
  document.addEventListener('load', ({ target }) => target && early().loaded.add(target), { capture: true, signal });
  // The worker does not answer a page that is prerendered or in the back/forward cache.
  for (const type of ['prerenderingchange', 'pageshow'])
    addEventListener(type, askForReader, { capture: true, signal });
  if (!isStillParsing()) onDue();
}

/** Should this be lost, the worker notices that the document is silent. */
function askForReader(): void {
  if (early().isDue && !early().hasReader) tellWorker({ type: 'load', part: 'reader' });
}
