import { isOnShow } from '../schema/hiding';
import type { Hiding, Passage, Span } from '../schema/passage';
import type { Spot } from './blank';
import { nameOf, tagOf } from './dom';
import { isInk, type Run, type Walked } from './walk';

/** A passage before it is numbered, with the spots that hold it. */
export type Located = Omit<Passage, 'id'> & { spots: Spot[] };

/** Lines this short are joined to their neighbours, so that a sentence dealt out one word to a block is still read whole. */
const SHORT_LINE = 32;
const MAX_JOINED = 600;

/** Joins runs of text into passages, one for each paragraph and way of hiding, followed by what the markup carries. */
export function* toPassages({ runs, carried }: Walked): Generator<void, Located[]> {
  const passages: Located[] = [];
  let lastLineWasShort = false;
  for (const line of byBlock(runs)) {
    for (const passage of linePassages(line)) {
      const last = passages.at(-1);
      const isShort = passage.text.length < SHORT_LINE && !passage.quotes;
      if (last && isShort && lastLineWasShort && canJoin(last, passage)) {
        last.text += `\n${passage.text}`;
        last.spots = last.spots.concat(passage.spots);
      } else passages.push(passage);
      lastLineWasShort = isShort;
    }
    yield;
  }
  return passages.concat(
    carried.map(({ node, attribute, pseudo, text, ...place }) => ({
      ...place,
      text: text.trim(),
      spots: [{ node, attribute, pseudo }],
    })),
  );
}

function canJoin(last: Located, next: Located): boolean {
  return last.hiding === next.hiding && last.channel === next.channel && last.text.length < MAX_JOINED;
}

function* byBlock(runs: readonly Run[]): Generator<Run[]> {
  let line: Run[] = [];
  for (const run of runs) {
    if (line[0] && line[0].around.block !== run.around.block) {
      yield line;
      line = [];
    }
    line.push(run);
  }
  yield line;
}

/** A person reads the visible runs and an agent may read either kind or both together, so each is a passage. */
function linePassages(line: Run[]): Located[] {
  const inked = line.filter((run) => isInk(run.text));
  const shown = inked.filter((run) => isOnShow(run.hiding));
  const hidden = inked.filter((run) => !isOnShow(run.hiding));
  if (shown.length === 0 || hidden.length === 0) return join(line, inked[0] ?? line[0], (inked[0] ?? line[0])?.hiding);
  const without = (others: Run[]): Run[] => {
    const dropped = new Set(others);
    return line.filter((run) => !dropped.has(run));
  };
  const hiddenOnly = without(shown).map((run) => (isInk(run.text) ? run : { ...run, text: run.text && ' ' }));
  return [
    ...join(without(hidden), shown[0], shown[0]?.hiding),
    ...join(hiddenOnly, hidden[0], hidden[0]?.hiding),
    ...join(line, hidden[0], 'partly'),
  ];
}

function join(runs: Run[], first: Run | undefined, hiding: Hiding | undefined): Located[] {
  let text = '';
  let endsInSpace = true;
  const quotes: Span[] = [];
  for (const run of runs) {
    let piece =
      run.node instanceof Text && !keepsWhitespace(run) ? run.text.replace(/[ \t\r\n]+/g, collapse) : run.text;
    if (endsInSpace) piece = piece.replace(/^ +/, '');
    if (piece === '') continue;
    const lastQuote = quotes.at(-1);
    if (run.around.quoted && lastQuote?.end === text.length) lastQuote.end += piece.length;
    else if (run.around.quoted) quotes.push({ start: text.length, end: text.length + piece.length });
    text += piece;
    endsInSpace = piece.endsWith(' ');
  }
  if (!first || text.trim() === '') return [];
  const { element } = first.around;
  const tag = tagOf(element);
  const isTitle = element instanceof HTMLTitleElement;
  return [
    {
      text: text.trimEnd(),
      channel: isTitle ? 'title' : tag === 'textarea' ? 'field' : first.around.channel,
      where: nameOf(element),
      hiding: isTitle ? 'unknown' : hiding,
      quotes: quotes.length > 0 ? quotes : undefined,
      spots: runs
        .filter((run) => run.node instanceof Text && run.text.trim() !== '')
        .map(({ node, hiding }) => ({ node, isShown: isOnShow(hiding) })),
    },
  ];
}

/** Runs of plain spaces stay, since they mark the word breaks in spaced-out letters. */
function collapse(space: string): string {
  return space.length <= 4 && !/[^ ]/.test(space) ? space : ' ';
}

export function keepsWhitespace(run: Run): boolean {
  return run.text.includes('\n') && (run.around.style?.whiteSpaceCollapse ?? 'collapse') !== 'collapse';
}
