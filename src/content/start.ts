import { isBlank } from '../page/dom';
import type { ToContent } from '../schema/messages';
import { watchTyping } from './access';
import { readExcerpt } from './excerpt';
import { listenToClipboard, obeyGuardOrder } from './guard';
import { closeNotice, showNotice } from './notice';
import { reveal } from './reveal';
import { Watcher } from './watcher';
import { sendToWorker } from './worker-link';

const STARTED = Symbol.for('page-canary');
const SUCCESSION = 'page-canary-succession';

export function startContent(): void {
  // The worker injects this script into a document that seems to lack it. The mark lives in our own world,
  // where the page cannot set it.
  if (STARTED in globalThis) return;
  Object.assign(globalThis, { [STARTED]: true });
  if (document.readyState !== 'loading') dispatchEvent(new Event(SUCCESSION));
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
  watchTyping();
  listenToClipboard();
  const watcher = new Watcher();
  addEventListener('pagehide', closeNotice);
  // After an update, the old script hands the page back as it found it. A page can send this event, but cannot orphan us.
  addEventListener(SUCCESSION, () => {
    if (chrome.runtime?.id) return;
    watcher.shield.undo();
    obeyGuardOrder(undefined);
    closeNotice();
  });
  chrome.runtime.onMessage.addListener((message: ToContent, _sender, respond) => {
    void answer(message, watcher).then(respond, () => respond());
    return true;
  });
}

async function answer(message: ToContent, watcher: Watcher): Promise<unknown> {
  switch (message.type) {
    case 'report':
      watcher.report();
      return true;
    case 'reread':
      watcher.reread();
      return true;
    case 'standBy':
      return sendToWorker({ type: 'standBy' }).catch(() => watcher.report());
    case 'passages':
      return watcher.reader.passages;
    case 'excerpt':
      return readExcerpt(message.scope, watcher.reader.backdrops);
    case 'notice':
      return showNotice(message.notice);
    case 'shield':
      return watcher.shield.obey(message.order, watcher.reader);
    case 'guard':
      return obeyGuardOrder(message.order);
    case 'reveal': {
      const found = watcher.reader.find(message.passage);
      if (found) reveal(found.node, found.passage, message.span);
      return found !== undefined;
    }
  }
}
