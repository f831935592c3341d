import type { Handlers, ToContent, ToContentReplies } from '../schema/protocol';
import { isBlank, isLaidOut } from '../sources/page/dom';
import { isDelayFrame } from './agent/delay-load';
import { answerSideChannels } from './agent/load-guard';
import { clipboardUse, watchForLaterCopies } from './clipboard/later-copies';
import { configureClipboard, listenToClipboard } from './clipboard/transfers';
import { closeNotice, hasRoom, retractNotice, showNotice } from './notices/notice';
import { frameAt, indexInTop, reveal } from './notices/reveal';
import { viewerHandlers } from './pdf/viewer';
import { watchTyping } from './reading/access';
import { readExcerpt } from './reading/excerpt';
import { keepListening, watchRewrites } from './reading/rewrites';
import { Watcher } from './reading/watcher';
import { shared } from './shared';
import { showNoteAbout } from './shield/note';
import { sendToWorker } from './worker-link';

const STARTED = Symbol.for('page-canary');
const REPLACED_EVENT = 'page-canary-succession';

export function startContent(): void {
  // The worker injects this script into a document that seems to lack it. The mark lives in our own world,
  // where the page cannot set it. It names the document, since a frame's first page inherits the blank one's window.
  if (Reflect.get(globalThis, STARTED) === document) return;
  Object.assign(globalThis, { [STARTED]: document });
  if (isDelayFrame()) return;
  if (document.contentType === 'application/pdf') answerWith(viewerHandlers());
  else startInPage();
}

function startInPage(): void {
  if (document.readyState !== 'loading') dispatchEvent(new Event(REPLACED_EVENT));
  watchRewrites();
  shared.showNoteAbout = showNoteAbout;
  keepListening(answerSideChannels);
  if (window !== top && isBlank(document)) watchOnceFilled();
  else watch();
}

/** Some pages hold hundreds of empty frames, and reading each would lay the whole page out again. */
function watchOnceFilled(): void {
  const observer = new MutationObserver(() => {
    if (isBlank(document)) return;
    observer.disconnect();
    watch();
  });
  observer.observe(document, { childList: true, subtree: true });
}

function watch(): void {
  const watcher = new Watcher();
  keepListening((options) => {
    watchTyping();
    listenToClipboard();
    addEventListener('pagehide', closeNotice);
    addEventListener(REPLACED_EVENT, () => undoIfOrphaned(watcher), options);
  });
  answerWith(handlersFor(watcher));
}

function answerWith(handlers: Partial<Handlers<ToContent, ToContentReplies>>): void {
  chrome.runtime.onMessage.addListener((message: ToContent, _sender, respond) => {
    void (async () => handlers[message.type]?.(message as never))().then(respond, () => respond());
    return true;
  });
}

/** After an update, the old script leaves the page as it found it. A page can send the event, but cannot orphan us. */
function undoIfOrphaned(watcher: Watcher): void {
  if (chrome.runtime?.id) return;
  watcher.shield.undo();
  configureClipboard(undefined);
  closeNotice();
}

function handlersFor(watcher: Watcher): Omit<Handlers<ToContent, ToContentReplies>, 'image'> {
  const { reader, shield } = watcher;
  return {
    ping: () => true,
    report: () => watcher.report() ?? true,
    reread: () => watcher.reread(),
    standBy: () => sendToWorker({ type: 'standBy' }).catch(() => watcher.report()),
    passages: () => watcher.passages,
    withheld: () => shield.withheld(),
    excerpt({ scope }) {
      watchForLaterCopies(false);
      return readExcerpt(scope, watcher);
    },
    clipboardUse,
    notice: ({ notice, atFrame }) =>
      showNotice(notice, atFrame === undefined ? undefined : frameAt(atFrame)) || (window !== top && indexInTop()),
    retractNotice,
    shield: ({ command }) => shield.apply(command),
    clipboard: ({ config }) => configureClipboard(config),
    reveal({ at, title, words }) {
      const node = 'frame' in at ? frameAt(at.frame) : reader.findLatest(at.passage)?.node;
      if ('passage' in at && !node) return false;
      if (window !== top && !(hasRoom() && isLaidOut(document))) return indexInTop();
      reveal(node, title, words);
      return true;
    },
  };
}
