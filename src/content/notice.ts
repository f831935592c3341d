import type { Notice, Release } from '../schema/messages';
import { selectedRange } from './excerpt';
import { button, closeButton, create, type Overlay, openOverlay, placeBeside } from './overlay';
import { sendToWorker } from './worker-link';

const GOOD_NEWS_MS = 8000;
/** A frame smaller than this cannot hold a notice. */
const MIN_ROOM_PX = { width: 240, height: 160 };

let current: Overlay | undefined;

/** Shows one notice in place of the last. False where this document cannot show it. */
export function showNotice(notice: Notice): boolean {
  const hasRoom = innerWidth >= MIN_ROOM_PX.width && innerHeight >= MIN_ROOM_PX.height;
  if (!hasRoom || /pdf|svg/.test(document.contentType)) return false;
  closeNotice();
  const overlay = openOverlay();
  current = overlay;
  const verdict = notice.verdict ? [create('span', `verdict ${notice.verdict}`, notice.verdict)] : [];
  const card = create(
    'div',
    'card',
    create('div', 'head', ...verdict, create('span', 'brand', 'Page Canary'), closeButton(overlay)),
    create('p', 'title', notice.title),
    ...notice.lines.map((line) => create('p', '', line)),
  );
  card.role = notice.verdict === 'BLOCK' ? 'alert' : 'status';
  overlay.root.append(card);
  if (notice.offersRelease) offerRelease(card);

  const range = notice.bySelection ? selectedRange() : undefined;
  if (range) placeBeside(card, range.getBoundingClientRect());
  if (notice.verdict === 'PASS') setTimeout(overlay.close, GOOD_NEWS_MS);
  return true;
}

export function closeNotice(): void {
  current?.close();
}

function offerRelease(card: HTMLElement): void {
  const release = (how: Release) => (): void => {
    closeNotice();
    void sendToWorker({ type: 'release', how });
  };
  const safeChoice = button('Copy without the injection', 'primary', release('cleaned'));
  card.append(create('div', 'actions', safeChoice, button('Copy anyway', '', release('anyway'))));
  safeChoice.focus({ preventScroll: true });
}
