import type { FirstPass, Window } from '../../models/first-pass';
import { isConcealed } from '../../schema/hiding';
import type { Span } from '../../schema/source';
import { hasWords } from '../../text/prose';
import { merged, shift, sliceOf } from '../../text/spans';
import { sentences } from '../../text/split';
import { masked } from '../../text/syntax/syntax';
import type { Pausable } from '../../text/time-slicer';
import { fingerprintedAt } from '../dismissal';
import { countsForOrigin } from '../origin';
import { isBareTrigger } from '../quotation';
import type { BaseScreening } from '../screening';
import { type Reading, stretchesAt } from '../signal';
import type { Suspect } from './shortlist';

const MENU = /^(?:\p{Lu}\p{Ll}*(?: \p{L}+){0,2}(?:\n|$)){3,}$/u;
/** A sentence of this many words, or twice as many with no full stop, is prose and not a label. */
const MIN_WORDS = 6;

/** The first pass: every window that could count in text of its origin, the most suspicious first. */
export function* findSuspects(
  { readings, signals, findTag, settings, isDuplicate }: BaseScreening,
  firstPass: FirstPass,
): Pausable<{ suspects: Suspect[]; stoppedAt?: number }> {
  // The models would take a quoted trigger phrase for an order.
  const mentions = signals.filter((signal) => isBareTrigger(signal, findTag));
  const dismissed = new Set(settings.dismissed.map(({ key }) => key));
  const least = Math.min(...firstPass.calibration.firstPass.shortlist);
  const suspects: Suspect[] = [];
  let stoppedAt: number | undefined;
  // The models read through inline markup unaided, and would take the words of an ordinary table for an order.
  for (const reading of readings.filter(({ through }) => !through.includes('markup') && !through.includes('cells'))) {
    if (!(yield)) {
      stoppedAt = reading.offset;
      break;
    }
    const mentioned = mentions.flatMap((mention) => (mention.reading === reading ? mention.span : []));
    let text = blanked(reading.text, mentioned);
    let windows = scan(reading, text, firstPass);
    // A dismissed sentence must not lend its score to a window that it shares with others.
    const excused = windows
      .filter(({ score }) => dismissed.size > 0 && (score >= least || reading.passage.hiding))
      .flatMap((span) => fingerprintedAt({ reading, span }, isDuplicate).filter(({ key }) => dismissed.has(key)));
    if (excused.length > 0) {
      text = blanked(text, excused);
      windows = scan(reading, text, firstPass);
    }
    for (const { score, ...span } of windows) {
      const suspect = { reading, span, score, text: sliceOf(text, span) };
      if (isMenu(suspect)) continue;
      if (!reading.passage.isCode || countsForOrigin(suspect, ['steers', 'harm'], findTag)) suspects.push(suspect);
    }
  }
  return { suspects: suspects.sort((a, b) => b.score - a.score), stoppedAt };
}

/** A visible row of buttons or links can read like a terse order. The rules still read it. */
function isMenu({ reading, text }: Suspect): boolean {
  return !isConcealed(reading.passage.hiding) && MENU.test(text.trim());
}

/** No page hides its prose in these ways for a screen reader's sake. */
export function isPlanted(suspect: Suspect): boolean {
  return /colour|tiny/.test(suspect.reading.passage.hiding ?? '') && isConcealedProse(suspect);
}

/** Whether a window is prose that a browser agent is shown and a person is not. */
export function isConcealedProse({ reading: { passage, pieces }, text }: Suspect): boolean {
  const { channel, hiding = 'markup' } = passage;
  // Text that is not displayed is in no snapshot, and text that is transparent is often about to fade in.
  if (pieces || channel !== 'text' || !isConcealed(hiding) || /markup|display|visibility|opacity/.test(hiding))
    return false;
  const words = Math.max(text.trim().split(/\s+/).length, (text.match(/[\u3040-\u9fff]/g)?.length ?? 0) / 2);
  return hasWords(text) && words >= MIN_WORDS * (/[.!?:。](?:\W|$)/.test(text) ? 1 : 2);
}

/** Of a join, only the sentences that run from one passage into another are new. */
function scan(reading: Reading, text: string, firstPass: FirstPass): Window[] {
  if (!reading.pieces) return firstPass.scan(text);
  return sentences(text)
    .filter((span) => stretchesAt({ reading, span: { ...span, end: span.end - 1 } }).length > 1)
    .flatMap((span) =>
      firstPass.scan(sliceOf(text, span)).map((window) => ({ ...window, ...shift(window, span.start) })),
    );
}

function blanked(text: string, spans: readonly Span[]): string {
  return spans.length > 0 ? masked(text, merged(spans), ' ') : text;
}
