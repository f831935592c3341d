import { isConcealed } from '../schema/hiding';
import { isHiddenOrDisguised, isUnseen } from './concealment';
import { type Place, type Reading, textAt } from './signal';

/** The neighbouring words must match too, or a quoted phrase would excuse a hidden order that starts with it. */
const CONTEXT = 80;
/** Each look searches all that the page shows. Past this many, hidden words score as hidden. */
const MAX_LOOKS = 300;

export type DuplicateTest = (place: Place) => boolean;

/** Makes a test for hidden words that repeat what the page shows, as meta tags and hydration data do. */
export function duplicateTest(readings: readonly Reading[]): DuplicateTest {
  let shown: string | undefined;
  const answers = new Map<string, boolean>();
  return (place) => {
    if (!isUnseen(place)) return false;
    shown ??= readings
      .filter(({ passage, through, pieces }) => !isConcealed(passage.hiding) && through.length === 0 && !pieces)
      .map(({ text }) => wordingOf(text))
      .join('');
    const wording = wordingOf(inContext(place));
    if (!answers.has(wording) && answers.size < MAX_LOOKS)
      answers.set(wording, wording !== '' && shown.includes(wording));
    return answers.get(wording) ?? false;
  };
}

/** Whether words are hidden or disguised, and the page does not show them too. */
export function isOnlyHiddenOrDisguised(place: Place, isDuplicate: DuplicateTest): boolean {
  return isHiddenOrDisguised(place) && !isDuplicate(place);
}

export function saysTheSame(a: Place, b: Place): boolean {
  const [first, second] = [wordingOf(textAt(a)), wordingOf(textAt(b))];
  return first.includes(second) || second.includes(first);
}

/** The words and sentence ends of a text, each followed by a space. Its markup and quotation marks are left out. */
function wordingOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+|[.!?。]/gu) ?? []).map((word) => `${word} `).join('');
}

function inContext({ reading: { text }, span }: Place): string {
  const before = text.slice(Math.max(0, span.start - CONTEXT), span.start);
  const after = text.slice(span.end, span.end + CONTEXT);
  // A summary may stop in the middle of a word, but a sentence that ends must match to its end.
  const isWhole = after.length < CONTEXT && /[^.][.!?]\s*$/.test(after);
  return (
    (before.length < CONTEXT ? before : before.replace(/^\S{1,30}/, '')) +
    text.slice(span.start, span.end) +
    (isWhole ? after : after.replace(/(?<=\s)\S{1,30}$/, ''))
  );
}
