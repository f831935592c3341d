import { isFlowing, isOnShow } from '../schema/hiding';
import type { Passage, Span } from '../schema/source';
import { applyEdits } from '../text/edits';
import { intersection, overlapping, shift, sliceOf } from '../text/spans';
import { endsOpen, sentences } from '../text/split';
import type { Join, Placed, Stretch } from './signal';

/** The most that is taken from each end of a long passage. */
const REACH = 320;

/** What different readers are given of a page: its source, what is laid out, and what can be seen. */
const VIEWS: ((passage: Passage) => boolean)[] = [
  () => true,
  ({ hiding }) => hiding !== 'display' && hiding !== 'visibility' && hiding !== 'folded' && hiding !== 'markup',
  ({ hiding }) => isOnShow(hiding),
];

/** The lines that mix shown and hidden words, and the sentences that run from one passage into the next. */
export function* joinsOf(placed: readonly Placed[]): Generator<Join> {
  for (const hidden of placed) {
    const shown = placed[hidden.index - 1];
    if (shown && hidden.passage.mixedLine && !hidden.passage.isApart) yield mixedLineOf(shown, hidden);
  }
  const made = new Set<string>();
  for (const isInView of VIEWS) {
    for (const chain of chainsOf(placed, isInView)) {
      const [first, last] = [chain[0] as Stretch, chain.at(-1) as Stretch];
      const key = `${first.index} ${last.index} ${chain.length}`;
      // The widest view has read every chain that skips nothing.
      const isNew = isInView === VIEWS[0] || (last.index - first.index >= chain.length && !made.has(key));
      made.add(key);
      if (isNew) yield joined(chain);
    }
  }
}

/** Each chain is the open end of a passage, any passages that lie wholly inside that sentence, and the start of another. */
function* chainsOf(placed: readonly Placed[], isInView: (passage: Passage) => boolean): Generator<Stretch[]> {
  let chain: Stretch[] = [];
  for (const next of placed) {
    const { text, channel, isApart, mixedLine } = next.passage;
    const last = chain.at(-1);
    const isShown = isInView(next.passage);
    const breaks =
      isApart || (isShown && (last?.passage.channel !== channel || (mixedLine && last.index === next.index - 1)));
    if (breaks) {
      if (chain.length > 1) yield chain;
      chain = [];
    }
    if (!isShown || !isFlowing(channel)) continue;
    const isOpen = endsOpen(text);
    if (chain.length > 0) {
      const head = firstSentence(text);
      chain.push({ ...next, span: head });
      if (isOpen && head.end === text.length) continue;
      yield chain;
    }
    chain = isOpen ? [{ ...next, span: lastSentence(text) }] : [];
  }
  if (chain.length > 1) yield chain;
}

// A line break inside a passage is left to the tiers, so it ends no sentence here.
function firstSentence(text: string): Span {
  return sentences(text.slice(0, REACH).replaceAll('\n', ' '))[0] ?? { start: 0, end: 0 };
}

function lastSentence(text: string): Span {
  const from = Math.max(0, text.length - REACH);
  const start = from + (sentences(text.slice(from).replaceAll('\n', ' ')).at(-1)?.start ?? 0);
  // Syntax, such as JSON's, has no sentences.
  return { start: /[\p{L}\p{N}]/u.test(text.slice(start)) ? start : from, end: text.length };
}

function joined(chain: readonly Stretch[]): Join {
  let text = '';
  const pieces = chain.map((from) => {
    const start = text.length;
    text += `${sliceOf(from.passage.text, from.span)}\n`;
    return { start, end: text.length - 1, from };
  });
  return joinOf(chain[0] as Stretch, text.slice(0, -1), pieces);
}

function mixedLineOf(shown: Placed, hidden: Placed): Join {
  const { text = '', pieces = [] } = hidden.passage.mixedLine ?? {};
  const placed = pieces.map(({ start, end, at, isShown }) => ({
    start,
    end,
    from: { ...(isShown ? shown : hidden), span: { start: at, end: at + end - start } },
  }));
  // The words are the passages' own, which may have had cuts since the line was read.
  const words = placed.map(({ start, end, from }) => ({
    start,
    end,
    text: sliceOf(from.passage.text, from.span).padEnd(end - start),
  }));
  return joinOf(shown, applyEdits(text, words), placed);
}

function joinOf(
  { passage: { id, channel, where, isCode }, origin, index, offset, section }: Placed,
  text: string,
  pieces: Join['pieces'],
): Join {
  const quotes = pieces.flatMap(({ start, from }) =>
    overlapping(from.passage.quotes ?? [], from.span).map((quote) =>
      shift(intersection(quote, from.span), start - from.span.start),
    ),
  );
  return { passage: { id, channel, where, isCode, text, quotes }, origin, index, offset, section, pieces };
}
