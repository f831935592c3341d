import { MAX_CHARACTERS } from '../../schema/limits';
import type { Report } from '../../schema/report';
import type { Passage } from '../../schema/source';
import { proseInMarkup } from '../../sources/markup/prose-in-code';
import { PASTE_TITLES, pasteNotice, summaryOf } from '../../text/labels';
import { askInPage, hasRoom, showNotice } from '../notices/notice';
import { selectedInField } from '../reading/access';
import { focusedElement } from '../reading/focus';
import { sendToWorker } from '../worker-link';
import { HeldPaste } from './held-paste';
import type { QuickScreener } from './quick-screener';

/** Comparing a line takes as long as the text is, so later ones are screened without that. */
const MAX_COMPARED = 5000;

/** What was last copied or dragged out of an editor on this page: moving one's own prompt is not a paste from outside. */
let ownWords = '';

export function noteOwnWords(): void {
  const field = focusedElement();
  const isEditor = field instanceof HTMLElement && field.isContentEditable;
  ownWords = lettersOf(isEditor ? String(getSelection()) : selectedInField());
}

/** A paste or a drop is cancelled only for a BLOCK, and only once the person can be asked what to do with it. */
export function guardPaste(event: ClipboardEvent | DragEvent, screener: QuickScreener): void {
  const data = 'clipboardData' in event ? event.clipboardData : event.dataTransfer;
  const text = data?.getData('text/plain') ?? '';
  const passages = passagesIn(text, data?.getData('text/html') ?? '');
  const field = focusedElement();
  const isSecret = field instanceof HTMLInputElement && field.type === 'password';
  if (!data || passages.length === 0 || isSecret) return;
  if ((ownWords !== '' && lettersOf(text) === ownWords) || screener.isOwnCopy(text)) return;

  const early = screener.screen(passages);
  const wasHeld =
    early.verdict === 'BLOCK' && screener.blocks && hold(new HeldPaste(event, data), text, early, screener);
  const complete = sendToWorker({ type: 'pasted', passages, lacksRoom: !hasRoom(), wasHeld });
  if (wasHeld) {
    event.preventDefault();
    event.stopImmediatePropagation();
    complete.catch(() => undefined);
    return;
  }
  if (early.findings.length > 0) announce(early);
  complete.then(
    announce,
    () =>
      early.findings.length === 0 &&
      showNotice({
        verdict: 'DEGRADED',
        title: PASTE_TITLES.DEGRADED,
        lines: ['Only the rules read it. Reload the page to restore the other checks.'],
      }),
  );
}

/** A rich editor takes the HTML, which may hold words that the plain text does not. */
function passagesIn(text: string, html: string): Passage[] {
  const plain = lettersOf(text);
  const isNew = (prose: string): boolean => !plain.includes(lettersOf(prose));
  const inMarkup = [...proseInMarkup(html.slice(0, MAX_CHARACTERS))]
    .flatMap((prose) => prose.split('\n'))
    .filter((line, index) => index >= MAX_COMPARED || isNew(line));
  const passages = [text, inMarkup.join('\n')].map(
    (part, id): Passage => ({ id, text: part, channel: 'text', where: 'pasted text' }),
  );
  return passages.filter((passage) => passage.text.trim() !== '');
}

function hold(paste: HeldPaste, text: string, report: Report, screener: QuickScreener): boolean {
  const pasteCleaned = async (): Promise<void> => {
    // The worker knows more tiers, but the paste must not depend on it.
    const cleaned = await sendToWorker({ type: 'clean', text }).catch(() => screener.clean(text));
    const removed = cleaned.words;
    if (cleaned.text.trim() === '') {
      paste.returnFocus();
      showNotice({ title: 'Nothing was pasted', lines: ['Nothing is left once the injection is removed.'], removed });
    } else if (await paste.deliver(cleaned.text))
      showNotice({ title: 'Pasted without the injection', lines: [], removed });
  };
  return askInPage({ verdict: 'BLOCK', title: 'Not pasted: this holds a prompt injection', lines: summaryOf(report) }, [
    ['Paste without the injection', pasteCleaned],
    ['Paste anyway', () => paste.deliver()],
    ['Cancel', () => paste.returnFocus()],
  ]);
}

function announce(report: Report): void {
  const notice = pasteNotice(report);
  if (notice) showNotice(notice);
}

function lettersOf(text: string): string {
  return text.replace(/\s+/g, '');
}
