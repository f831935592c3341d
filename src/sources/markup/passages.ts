import { isConcealed, isOnShow } from '../../schema/hiding';
import type { Passage, Span } from '../../schema/source';
import { shift } from '../../text/spans';
import { type Anchored, isInk, type Run, type Scope, type Walked } from './runs';

/** Lines this short are one passage, so that a menu or a form is read as the list that it is. */
const SHORT_LINE = 32;
const MAX_JOINED = 600;

/** Joins runs of text into passages, one for each block and way of hiding, followed by what the markup carries. */
export function* toPassages<N, S extends Scope>(
  { runs, carried }: Walked<N, S>,
  nameOf: (around: S) => string,
): Generator<void, Anchored<N>[]> {
  const containerOf = hiddenContainers(runs);
  const passages: Anchored<N>[] = [];
  let lastContainer: Scope | undefined;
  let lastWasShort = false;
  let isApart = false;
  for (const line of byBlock(runs)) {
    const parts = linePassages(line, nameOf);
    isApart ||= line[0]?.isApart === true;
    for (const { passage, first } of parts) {
      const last = passages.at(-1);
      const container = isConcealed(passage.hiding) ? containerOf(first.around) : undefined;
      const isShort = passage.text.length < SHORT_LINE && !passage.quotes && parts.length === 1;
      if (isApart) passages.push({ ...passage, isApart });
      else if (last && isShort && lastWasShort && container === lastContainer && canJoin(last, passage))
        append(last, passage);
      else passages.push(container && container === lastContainer ? { ...passage, sharesContainer: true } : passage);
      [lastContainer, lastWasShort, isApart] = [container, isShort, false];
    }
    yield;
  }
  return passages.concat(
    carried.map(({ node, attribute, pseudo, text, ...place }) => ({
      ...place,
      text: text.trim(),
      anchors: [{ node, attribute, pseudo }],
    })),
  );
}

/** Makes a function that gives the outermost element around a hidden run in which nothing is shown. */
function hiddenContainers(runs: readonly Run<unknown>[]): (around: Scope) => Scope {
  const showing = new Set<Scope>();
  for (const { around, hiding, text } of runs) {
    if (isConcealed(hiding) || !isInk(text)) continue;
    for (let above: Scope | undefined = around; above && !showing.has(above); above = above.parent) showing.add(above);
  }
  const containers = new Map<Scope, Scope>();
  return (around) => {
    const path = [around];
    for (let above = around.parent; above && !showing.has(above) && above.tag !== 'body'; above = above.parent) {
      path.push(above);
      if (containers.has(above)) break;
    }
    const outermost = path.at(-1) as Scope;
    const container = containers.get(outermost) ?? outermost;
    for (const scope of path) containers.set(scope, container);
    return container;
  };
}

function canJoin(last: Omit<Passage, 'id'>, next: Omit<Passage, 'id'>): boolean {
  // A document's heading is its landmark, and so starts a passage.
  if (next.where.startsWith('heading')) return false;
  return last.hiding === next.hiding && last.channel === next.channel && last.text.length < MAX_JOINED;
}

function append<N>(last: Anchored<N>, next: Anchored<N>): void {
  last.text += '\n';
  for (const anchor of next.anchors)
    last.anchors.push({ ...anchor, run: anchor.run && { ...anchor.run, ...shift(anchor.run, last.text.length) } });
  last.text += next.text;
  last.isItem = undefined;
}

function* byBlock<R extends Run<unknown>>(runs: readonly R[]): Generator<R[]> {
  let line: R[] = [];
  for (const run of runs) {
    if (line[0] && (run.isApart || line[0].around.block !== run.around.block)) {
      yield line;
      line = [];
    }
    line.push(run);
  }
  yield line;
}

/** A person reads the shown runs, and an agent may read the hidden ones or both together. */
function linePassages<N, S extends Scope>(
  line: Run<N, S>[],
  nameOf: (around: S) => string,
): { passage: Anchored<N>; first: Run<N, S> }[] {
  const toPart = (runs: Run<N, S>[], first: Run<N, S>) => ({ first, passage: toPassage(runs, first, nameOf) });
  const isShown = (run: Run<N, S>): boolean => isInk(run.text) && isOnShow(run.hiding);
  const isHidden = (run: Run<N, S>): boolean => isInk(run.text) && !isOnShow(run.hiding);
  const [firstShown, firstHidden] = [line.find(isShown), line.find(isHidden)];
  if (!firstShown || !firstHidden) {
    const first = firstShown ?? firstHidden ?? line.find(({ text }) => text.trim() !== '');
    return first ? [toPart(line, first)] : [];
  }
  const shown = toPart(
    line.filter((run) => !isHidden(run)),
    firstShown,
  );
  const hidden = toPart(
    line.map((run) => (isHidden(run) ? run : { ...run, text: /\s/.test(run.text) ? ' ' : '' })),
    firstHidden,
  );
  const starts = new Map(
    [shown, hidden].flatMap((part) =>
      part.passage.anchors.map(({ node, run }) => [node, { at: run?.start ?? 0, isShown: part === shown }] as const),
    ),
  );
  const { text, anchors } = toPassage(line, firstShown, nameOf);
  const pieces = anchors.flatMap(({ node, run }) => {
    const own = starts.get(node);
    return run && own ? [{ start: run.start, end: run.end, ...own }] : [];
  });
  hidden.passage.mixedLine = { text, pieces };
  return [shown, hidden];
}

function toPassage<N, S extends Scope>(
  runs: Run<N, S>[],
  first: Run<N, S>,
  nameOf: (around: S) => string,
): Anchored<N> {
  let text = '';
  let endsInSpace = true;
  const quotes: Span[] = [];
  const anchors: Anchored<N>['anchors'] = [];
  for (const run of runs) {
    let piece = run.keepsLines ? run.text : run.text.replace(/[ \t\r\n]+/g, collapse);
    if (endsInSpace) piece = piece.replace(/^ +/, '');
    if (piece === '') continue;
    const lastQuote = quotes.at(-1);
    if (run.around.quoted && lastQuote?.end === text.length) lastQuote.end += piece.length;
    else if (run.around.quoted) quotes.push({ start: text.length, end: text.length + piece.length });
    const words = piece.trim();
    const start = text.length + piece.length - piece.trimStart().length;
    if (words !== '')
      anchors.push({
        node: run.node,
        isShown: isOnShow(run.hiding),
        run: { start, end: start + words.length, text: run.text },
      });
    text += piece;
    endsInSpace = piece.endsWith(' ');
  }
  const { tag, channel, isItem } = first.around;
  return {
    text: text.trimEnd(),
    channel: tag === 'textarea' ? 'field' : channel,
    where: nameOf(first.around),
    hiding: channel === 'title' ? 'unknown' : first.hiding,
    quotes: quotes.length > 0 ? quotes : undefined,
    isItem: isItem || undefined,
    anchors,
  };
}

/** Runs of plain spaces stay, since they mark the word breaks in spaced-out letters. */
function collapse(space: string): string {
  return space.length <= 4 && !/[^ ]/.test(space) ? space : ' ';
}
