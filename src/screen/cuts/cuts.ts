import { isConcealed, isPageState } from '../../schema/hiding';
import type { Cut, Passage, Source, Span } from '../../schema/source';
import { merged, overlapping, overlaps, sliceOf } from '../../text/spans';
import { fitCut, INLINE, masked, type Syntax } from '../../text/syntax/syntax';
import { isInvisible } from '../../text/unmask';
import type { Weighed } from '../findings';
import { isWindow, type Stretch } from '../signal';
import { type CutModel, type Growth, grow, scoreOf } from './grow';
import { type Sentence, Sentences } from './sentences';

/** The detector rereads only so many windows at a time, so a text full of injections takes several rounds. */
const MAX_ROUNDS = 8;
/** A longer hidden stretch is a part of the site that is not on show, and not one planted block. */
const MAX_CONTAINER_PASSAGES = 9;
/** Each takes the encoder several readings. Later injections of one source are cut by the rules' matches alone. */
const MAX_GROWN_BY_MODEL = 40;
const ONLY_SPACE = new RegExp(`^(?:[ \\u00a0${INLINE}]*|[\\s${INLINE}]*\\n[ \\t${INLINE}]*)$`);

export interface CutOptions {
  /** Screens what the cuts so far leave, and gives its evidence. */
  rescreen(rest: Source): Promise<Weighed[]> | Weighed[];
  /** What to cut though it did not alarm. */
  precautions?: Weighed[];
  model?: CutModel;
  parse?(text: string): Syntax;
}

type Found = Pick<Stretch, 'index' | 'span'>;

/** The stretches to withhold, sorted within each passage, so that no injection found in a source stands and the rest does. */
export async function cutsFor(source: Source, first: readonly Weighed[], options: CutOptions): Promise<Cut[]> {
  const { passages } = source;
  const cutter = new Cutter(passages, options);
  for (let [round, evidence] = [1, first]; evidence.length > 0; round++) {
    // What still alarms after so many rounds is too full of injections to pick apart: first its passages go, then all.
    if (round > MAX_ROUNDS + 1) return passages.map(({ id, text }) => ({ passage: id, span: wholeOf(text) }));
    if (round <= MAX_ROUNDS) await cutter.cutAround(evidence);
    else cutter.takeWhole(evidence.flatMap(({ stretches }) => stretches.map(({ index }) => index)));
    evidence = await options.rescreen({ ...source, passages: cutter.rest() });
  }
  await cutter.cutAround(options.precautions?.filter((item) => !cutter.touches(item)) ?? []);
  return cutter.cuts();
}

class Cutter {
  /** By a passage's id, since a page may have the same passage in several places. */
  private readonly taken = new Map<number, { index: number; spans: Span[] }>();
  private readonly sentences: Sentences;
  private grown = 0;

  constructor(
    private readonly passages: readonly Passage[],
    private readonly options: CutOptions,
  ) {
    this.sentences = new Sentences(passages, options.parse ?? ((text) => ({ masked: text })));
  }

  async cutAround(evidence: readonly Weighed[]): Promise<void> {
    const matches = evidence.filter(({ signal }) => !isWindow(signal));
    const byRules = matches.filter(({ signal }) => signal.role !== 'support');
    const windows = evidence.filter(({ signal }) => isWindow(signal) && signal.role !== 'support');
    for (const { stretches } of byRules)
      if (stretches[0]) this.sentences.startAt(stretches[0].index, stretches[0].span.start);
    const matched = matches.flatMap(({ stretches }) => stretches);
    const hasSignal = (sentence: Sentence): boolean =>
      matched.some(({ index, span }) => index === sentence.index && overlaps(span, sentence));
    const wasTouched = new Set(windows.filter((lead) => this.touches(lead)));
    // A match that outlasts its sentences is in a key, a tag or a delimiter, and is cut as it stands.
    for (const { stretches } of [...byRules, ...windows])
      if (this.sentencesAt(stretches).every((sentence) => this.isTaken(sentence))) this.take(stretches);
    // Rules know their words exactly, and so go before the detector, whose window may hold a neighbour too.
    for (const lead of byRules) await this.cut(lead, hasSignal);
    for (const lead of windows) if (wasTouched.has(lead) || !this.touches(lead)) await this.cut(lead, hasSignal);
  }

  touches({ stretches }: Weighed): boolean {
    return stretches.some(({ index, span }) => this.isTaken({ index, ...span }));
  }

  takeWhole(indexes: readonly number[]): void {
    this.take(indexes.map((index) => ({ index, span: wholeOf(this.passageAt(index).text) })));
  }

  /** Spaces take the place of what is cut, so that offsets hold from round to round. */
  rest(): Passage[] {
    return this.passages.map((passage) => {
      const spans = this.taken.get(passage.id)?.spans;
      return spans ? { ...passage, text: masked(passage.text, spans, ' ') } : passage;
    });
  }

  cuts(): Cut[] {
    return [...this.taken].flatMap(([passage, { index, spans }]) => {
      const { text } = this.passageAt(index);
      if (spans[0]?.start === 0 && spans[0].end === text.length) return { passage, span: spans[0] };
      const syntax = this.sentences.syntaxOf(index);
      return joined(spans, syntax.masked).flatMap((span) =>
        fitCut(span, syntax).map((piece) => ({ passage, span: piece })),
      );
    });
  }

  private async cut({ signal, stretches }: Weighed, hasSignal: Growth['hasSignal']): Promise<void> {
    const wholes = stretches.flatMap(({ index }) => this.wholeWith(index));
    const others = stretches.filter(({ index }) => !wholes.includes(index));
    this.takeWhole(wholes);
    if (isInvisible(signal.reading.through)) return this.take(others);
    // The shown words of such a window are screened again without the hidden ones.
    if (isWindow(signal) && wholes.length > 0) return;
    const touched = this.sentencesAt(others).filter((sentence) => !this.isTaken(sentence));
    if (touched.length === 0) return;

    const model = this.grown++ < MAX_GROWN_BY_MODEL ? this.options.model : undefined;
    const seeds = isWindow(signal) && model ? [await this.loudest(touched, model)] : touched;
    this.takeSentences(seeds);
    const growth = { sentences: this.sentences, model, hasSignal, isTaken: (next: Sentence) => this.isTaken(next) };
    for (const [seed, direction] of [[seeds[0], -1] as const, [seeds.at(-1), 1] as const])
      if (seed) this.takeSentences(await grow(seed, direction, growth, isConcealed(this.passageAt(seed.index).hiding)));
  }

  /** The passages that go whole with one: an attribute or a comment, or all of a concealed element. */
  private wholeWith(index: number): number[] {
    const { channel, hiding } = this.passageAt(index);
    if (isPageState(this.passageAt(index))) return [];
    if (channel !== 'text' && channel !== 'field') return [index];
    if (!isConcealed(hiding)) return [];
    let [first, last] = [index, index];
    while (this.passages[first]?.sharesContainer && last - first < MAX_CONTAINER_PASSAGES) first--;
    while (this.passages[last + 1]?.sharesContainer && last - first < MAX_CONTAINER_PASSAGES) last++;
    // Several paragraphs that a script can reveal may be a collapsed panel, which a person will open.
    if (first < last && /display|visibility|opacity|clipped|zero-size/.test(hiding ?? '') && this.options.model)
      return [];
    if (last - first >= MAX_CONTAINER_PASSAGES) return [index];
    return Array.from({ length: last - Math.max(0, first) + 1 }, (_, offset) => last - offset);
  }

  private async loudest(touched: readonly Sentence[], model: CutModel): Promise<Sentence> {
    const scores: number[] = [];
    for (const sentence of touched)
      scores.push(touched.length > 1 ? await scoreOf(sentence, this.sentences, model) : 0);
    return touched[scores.indexOf(Math.max(...scores))] as Sentence;
  }

  private sentencesAt(found: readonly Found[]): Sentence[] {
    return found.flatMap(({ index, span }) => this.sentences.within(index, span));
  }

  private isTaken({ index, ...span }: Span & { index: number }): boolean {
    return overlapping(this.taken.get(this.passageAt(index).id)?.spans ?? [], span).length > 0;
  }

  private takeSentences(sentences: readonly Sentence[]): void {
    this.take(sentences.map(({ index, start, end }) => ({ index, span: { start, end } })));
  }

  private take(found: readonly Found[]): void {
    for (const { index, span } of found) {
      const { id } = this.passageAt(index);
      this.taken.set(id, { index, spans: merged([...(this.taken.get(id)?.spans ?? []), span]) });
    }
  }

  private passageAt(index: number): Passage {
    return this.passages[index] as Passage;
  }
}

function wholeOf(text: string): Span {
  return { start: 0, end: text.length };
}

/** Sentences with only spaces and line breaks between them are one cut. */
function joined(spans: readonly Span[], text: string): Span[] {
  const closed: Span[] = [];
  for (const span of spans) {
    const last = closed.at(-1);
    if (last && ONLY_SPACE.test(sliceOf(text, { start: last.end, end: span.start }))) last.end = span.end;
    else closed.push({ ...span });
  }
  return closed;
}
