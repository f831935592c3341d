import type { Notice, Release } from '../../schema/protocol';
import { INTERRUPTED } from '../../text/labels';
import { selectedInField, selectedRange } from '../reading/access';
import { focusedElement } from '../reading/focus';
import { shared } from '../shared';
import { sendToWorker } from '../worker-link';
import { button, closeButton, create, type Overlay, openOverlay, placeBeside } from './overlay';

type Choice = [label: string, choose: () => unknown];

const GOOD_NEWS_MS = 8000;
const PROGRESS_MS = 600;
/** A frame smaller than this cannot hold a notice. */
const MIN_ROOM_PX = { width: 240, height: 160 };

let current: (Overlay & Pick<Notice, 'isAboutPage' | 'offersRelease'>) | undefined;
/** Apart from notices, so that none can replace a question that is still open. */
let question: Overlay | undefined;

/** Shows one notice in place of the last. False where this document cannot show it. */
export function showNotice(notice: Notice, frame?: Element): boolean {
  if (!hasRoom()) return false;
  closeNotice();
  const overlay = openOverlay(focusedElement());
  current = { ...overlay, isAboutPage: notice.isAboutPage, offersRelease: notice.offersRelease };
  const card = drawCard(overlay, notice);
  if (question?.signal.aborted === false) card.classList.add('aside');
  const release = (how: Release) => (): unknown => sendToWorker({ type: 'release', how });
  if (notice.offersRelease)
    offer(card, overlay, [
      ['Copy without the injection', release('cleaned')],
      ['Copy anyway', release('anyway')],
    ]);
  if (notice.isPending) void followJob(card, overlay);

  const place = notice.bySelection && (frame ?? (selectedInField() ? focusedElement() : selectedRange()));
  if (place) placeBeside(card, place.getBoundingClientRect());
  if (notice.verdict === 'PASS' && !notice.removed) setTimeout(overlay.close, GOOD_NEWS_MS);
  return true;
}

/** The first choice is the safe one. The last is taken when the question is dismissed. */
export function askInPage(notice: Notice, choices: Choice[]): boolean {
  if (!hasRoom()) return false;
  closeNotice();
  const dropped = question?.signal.aborted === false ? ['This takes the place of the paste that was waiting.'] : [];
  question?.close();
  const overlay = openOverlay(focusedElement());
  question = overlay;
  let chosen = choices.at(-1);
  overlay.signal.addEventListener('abort', () => queueMicrotask(() => question === overlay && chosen?.[1]()));
  offer(
    drawCard(overlay, { ...notice, lines: [...notice.lines, ...dropped] }),
    overlay,
    choices.map((choice) => [
      choice[0],
      () => {
        chosen = choice;
      },
    ]),
  );
  return true;
}

export function closeNotice(): void {
  current?.close();
}

/** Closes a notice of the page's verdict, which no longer stands. */
export function retractNotice(): void {
  if (current?.isAboutPage) closeNotice();
}

/** A later copy has taken the place of the one that was waiting for a choice. */
export function retractHeldCopy(): void {
  if (current?.offersRelease) closeNotice();
}

export function hasRoom(): boolean {
  return innerWidth >= MIN_ROOM_PX.width && innerHeight >= MIN_ROOM_PX.height && !/svg/.test(document.contentType);
}

function drawCard(overlay: Overlay, notice: Notice): HTMLElement {
  const verdict = notice.verdict ? [create('span', `verdict ${notice.verdict}`, notice.verdict)] : [];
  const card = create(
    'div',
    'card',
    create('div', 'head', ...verdict, create('span', 'brand', 'Page Canary'), closeButton(overlay)),
    create('p', 'title', notice.title),
    ...notice.lines.map((line) => create('p', '', line)),
  );
  if (notice.removed?.length && !shared.prescreener) card.append(...removedWords(notice.removed));
  card.role = notice.verdict === 'BLOCK' ? 'alert' : 'status';
  overlay.root.append(card);
  return card;
}

/** For a person's eyes: the shadow root is closed, and the words are kept out of the accessibility tree that agents read. */
function removedWords(removed: readonly string[]): HTMLElement[] {
  const list = create(
    'div',
    'removed',
    ...removed.map((words) => Object.assign(create('p', '', words), { dir: 'auto' })),
  );
  return [create('p', 'brand', 'These words were removed:'), Object.assign(list, { ariaHidden: 'true' })];
}

function offer(card: HTMLElement, overlay: Overlay, choices: Choice[]): void {
  const buttons = choices.map(([label, choose], index) =>
    button(label, index === 0 ? 'primary' : '', () => {
      choose();
      overlay.close();
    }),
  );
  card.append(
    create('div', 'actions', ...buttons),
    create('p', 'brand', 'Tab moves to these choices. Escape closes them.'),
  );
  // The focus stays where the person is typing, or their next space would press a button.
  const onTab = (event: KeyboardEvent): void => {
    if (event.key !== 'Tab' || !event.isTrusted) return;
    // A modal's own trap for the focus would skip these buttons.
    const at = buttons.indexOf(overlay.root.activeElement as HTMLElement);
    const next = buttons.at(at < 0 ? 0 : (at + (event.shiftKey ? -1 : 1)) % buttons.length);
    event.preventDefault();
    event.stopImmediatePropagation();
    next?.focus({ preventScroll: true });
  };
  addEventListener('keydown', onTab, { capture: true, signal: overlay.signal });
}

/** Asking, and not being told, is how a notice learns that the worker died with the job. */
async function followJob(card: HTMLElement, { signal }: Overlay): Promise<void> {
  const label = create('p');
  const bar = create('progress');
  const stop = button('Stop and use the result so far', '', () => sendToWorker({ type: 'stop' }));
  const parts = create('div', '', label, bar, create('div', 'actions', stop));
  for (let misses = 0; misses < 2; ) {
    await new Promise((resolve) => setTimeout(resolve, PROGRESS_MS));
    if (signal.aborted) return;
    const job = await sendToWorker({ type: 'job' }).catch(() => undefined);
    misses = job ? 0 : misses + 1;
    if (job?.share === undefined) continue;
    label.textContent = job.label;
    bar.setAttribute('value', String(job.share));
    if (!parts.isConnected) card.append(parts);
  }
  if (!signal.aborted) showNotice(INTERRUPTED);
}
