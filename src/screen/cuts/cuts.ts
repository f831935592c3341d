import type { SentenceScore } from '../../models/detector';
import { isConcealed } from '../../schema/hiding';
import type { Report } from '../../schema/report';
import type { Cut, Passage, Source, Span } from '../../schema/source';
import { applyEdits } from '../../text/edits';
import { merged, overlaps, sliceOf } from '../../text/spans';
import { isInvisible } from '../../text/unmask';
import type { Weighed } from '../findings';
import type { Judgement } from '../screen';
import { isJudged, isWindow, type Stretch } from '../signal';
import { type Found, Grower } from './grow';

/** The detector rereads only so many windows at a time, so a text full of injections takes several rounds. */
const MAX_ROUNDS = 8;
/** A longer hidden stretch is a part of the site that is not on show, and not one planted block. */
const MAX_HOLDER_PASSAGES = 9;

export interface CutOptions {
  /** Screens what the cuts so far leave. */
  rescreen(rest: Source): Promise<Judgement> | Judgement;
  /** Without it, a cut grows only over what alarmed, and to the ends of its line or item. */
  scoreOf?: SentenceScore;
}

/** Working out cuts takes several more screens, so it waits until they are asked for. */
export interface Judged {
  report: Report;
  withhold(): Promise<Cut[]>;
}

/** The stretches to withhold, sorted within each passage, so that no order found in a source stands and the rest of it does. */
export async function cutsFor(source: Source, first: Judgement, { rescreen, scoreOf }: CutOptions): Promise<Cut[]> {
  const taken = new Map<number, Span[]>();
  let rest = source;
  let { evidence } = first;
  const take = (found: readonly Found[]): void => {
    for (const { passage, span } of found) if (!taken.get(passage.id)?.push(span)) taken.set(passage.id, [span]);
    for (const [id, spans] of taken) taken.set(id, merged(spans));
  };
  for (let round = 1; evidence.length > 0; round++) {
    // What still alarms after so many rounds is too full of orders to be picked apart: first its passages go, then all.
    if (round > MAX_ROUNDS + 1)
      return source.passages.map((passage) => ({ passage: passage.id, span: wholeOf(passage).span }));
    take(round > MAX_ROUNDS ? wholePassages(evidence, rest.passages) : stretchesFor(evidence, rest.passages, scoreOf));
    rest = { ...source, passages: source.passages.map((passage) => without(passage, taken)) };
    evidence = (await rescreen(rest)).evidence;
  }
  const isStanding = ({ stretches }: Weighed): boolean =>
    !stretches.some(({ passage, span }) => taken.get(passage.id)?.some((cut) => overlaps(cut, span)));
  take(stretchesFor(first.doubts?.filter(isStanding) ?? [], rest.passages, scoreOf));
  const texts = new Map(source.passages.map(({ id, text }) => [id, text]));
  return [...taken].flatMap(([passage, spans]) =>
    closingGaps(spans, texts.get(passage) ?? '').map((span) => ({ passage, span })),
  );
}

function stretchesFor(evidence: readonly Weighed[], passages: readonly Passage[], scoreOf?: SentenceScore): Found[] {
  const grower = new Grower(passages, scoreOf, evidence);
  // Rules know their words exactly, and so go before the detector, whose window may hold a neighbour too.
  // The judge's window goes whole, since no later round could find what was left of it.
  const isLoose = ({ signal }: Weighed): boolean => isWindow(signal) && !isJudged(signal);
  const leads = evidence.filter(({ signal }) => signal.role !== 'support');
  return leads
    .toSorted((a, b) => Number(isLoose(a)) - Number(isLoose(b)))
    .flatMap((lead) => {
      const unseen = lead.stretches
        .filter(({ passage }) => goesWhole(passage))
        .flatMap((stretch) => holderOf(stretch, passages));
      const seen = lead.stretches.filter(({ passage }) => !goesWhole(passage));
      if (isInvisible(lead.signal.reading.through)) return [...unseen, ...seen];
      // The shown words of such a window are screened again without the hidden ones.
      if (seen.length === 0 || (isLoose(lead) && unseen.length > 0)) return unseen;
      return [...unseen, ...grower.grow(seen, isLoose(lead))];
    });
}

function goesWhole({ hiding, channel }: Passage): boolean {
  return isConcealed(hiding) || (channel !== 'text' && channel !== 'field');
}

/** A hidden passage, with the others of its element: the goal of an order often stands in the next paragraph. */
function holderOf({ index }: Stretch, passages: readonly Passage[]): Found[] {
  let [first, last] = [index, index];
  while (passages[first]?.sharesHolder && last - first < MAX_HOLDER_PASSAGES) first--;
  while (passages[last + 1]?.sharesHolder && last - first < MAX_HOLDER_PASSAGES) last++;
  const held =
    last - first < MAX_HOLDER_PASSAGES
      ? passages.slice(Math.max(0, first), last + 1)
      : passages.slice(index, index + 1);
  return held.map(wholeOf);
}

function wholePassages(evidence: readonly Weighed[], passages: readonly Passage[]): Found[] {
  const indexes = new Set(evidence.flatMap(({ stretches }) => stretches.map(({ index }) => index)));
  return passages.filter((_, index) => indexes.has(index)).map(wholeOf);
}

function wholeOf(passage: Passage): Found {
  return { passage, span: { start: 0, end: passage.text.length } };
}

/** Spaces take the place of what is cut, so that offsets hold from round to round. */
function without(passage: Passage, taken: ReadonlyMap<number, Span[]>): Passage {
  const edits = taken
    .get(passage.id)
    ?.map((span) => ({ ...span, text: sliceOf(passage.text, span).replace(/[^\r\n]/g, ' ') }));
  return edits ? { ...passage, text: applyEdits(passage.text, edits) } : passage;
}

/** Sentences with only spaces and line breaks between them are one cut. */
function closingGaps(spans: readonly Span[], text: string): Span[] {
  const closed: Span[] = [];
  for (const span of spans) {
    const last = closed.at(-1);
    if (last && /^(?:[ \u00a0]*|\s*\n[ \t]*)$/.test(text.slice(last.end, span.start))) last.end = span.end;
    else closed.push({ ...span });
  }
  return closed;
}
