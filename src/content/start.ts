import type { Handlers, ToContent, ToContentReplies } from '../schema/protocol';
import { isLaidOut } from '../sources/page/dom';
import { answerSideChannels } from './agent/load-guard';
import { bootstrap, REPLACED_EVENT, whenFilled } from './bootstrap';
import { clipboardUse, watchForLaterCopies } from './clipboard/later-copies';
import { configureClipboard, onTransfer } from './clipboard/transfers';
import { closeNotice, hasRoom, retractNotice, showNotice } from './notices/notice';
import { frameAt, indexInTop, reveal } from './notices/reveal';
import { viewerHandlers } from './pdf/viewer';
import { readExcerpt } from './reading/excerpt';
import { keepListening } from './reading/rewrites';
import { Watcher } from './reading/watcher';
import { early, shared } from './shared';
import { showNoteAbout } from './shield/note';
import { sendToWorker } from './worker-link';

let handlers: Partial<Handlers<ToContent, ToContentReplies>> = {};

export function startReader(): void {
  bootstrap();
  if (shared.early?.document !== document || shared.early.hasReader) return;
  shared.early.hasReader = true;
  shared.showNoteAbout = showNoteAbout;
  keepListening(answerSideChannels);
  if (document.contentType === 'application/pdf') answerWith(viewerHandlers());
  else {
    // While the frame is empty there is nothing to tell, but silence would have the reader injected again.
    answerWith({});
    whenFilled(watch);
  }
}

function watch(): void {
  const watcher = new Watcher();
  early().onTransfer = onTransfer;
  keepListening((options) => {
    addEventListener('pagehide', closeNotice);
    addEventListener(REPLACED_EVENT, () => undoIfOrphaned(watcher), options);
  });
  answerWith(handlersFor(watcher));
}

function answerWith(given: typeof handlers): void {
  handlers = given;
  chrome.runtime.onMessage.addListener(onMessage);
}

function onMessage(message: ToContent, _sender: unknown, respond: (reply?: unknown) => void): boolean {
  const handle = handlers[message.type];
  if (handle) void (async () => handle(message as never))().then(respond, () => respond());
  return handle !== undefined;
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
