import { isConcealed } from '../../schema/hiding';
import type { Passage, Span } from '../../schema/source';
import type { Boundary } from '../../text/boundaries';
import { overlapping, sliceOf } from '../../text/spans';
import type { Syntax } from '../../text/syntax/syntax';
import { type Unit, unitsOf, wordsIn } from '../../text/units';

/** A sentence, by its passage's place in the source. */
export interface Sentence extends Unit {
  index: number;
}

export type Direction = 1 | -1;

/** The sentences of a source, found only in the passages that a cut comes near. */
export class Sentences {
  private readonly parsed = new Map<number, { syntax: Syntax; sentences: Sentence[] }>();

  constructor(
    private readonly passages: readonly Passage[],
    private readonly parse: (text: string) => Syntax,
  ) {}

  syntaxOf(index: number): Syntax {
    return this.parsedAt(index).syntax;
  }

  within(index: number, span: Span): Sentence[] {
    return overlapping(this.parsedAt(index).sentences, span);
  }

  textOf(sentence: Sentence): string {
    return wordsIn(this.syntaxOf(sentence.index).masked, sentence);
  }

  /** A rule's match that starts with a capital starts a sentence, even after a label such as "Author:". */
  startAt(index: number, start: number): void {
    const { syntax, sentences } = this.parsedAt(index);
    const [whole] = this.within(index, { start, end: start + 1 });
    const lead = whole ? sliceOf(syntax.masked, { start: whole.start, end: start }) : '';
    if (!whole || !/[\p{L}\p{N}]/u.test(lead) || !/^[\s:;,|=]\p{Lu}/u.test(syntax.masked.slice(start - 1, start + 1)))
      return;
    const first: Sentence = { ...whole, end: whole.start + lead.trimEnd().length, after: 'sentence' };
    sentences.splice(sentences.indexOf(whole), 0, first);
    Object.assign(whole, { start, before: 'sentence' });
  }

  /** An injection may run on into the next paragraph, but not out of a value, a list item, a cell or its hidden element. */
  *from(sentence: Sentence, direction: Direction): Generator<Sentence> {
    let { index } = sentence;
    let at = this.parsedAt(index).sentences.indexOf(sentence);
    for (let last = sentence; boundaryOf(last, direction) !== 'value'; ) {
      at += direction;
      if (!this.parsedAt(index).sentences[at]) {
        if (!this.runsOn(index, direction)) return;
        index += direction;
        at = direction === 1 ? 0 : this.parsedAt(index).sentences.length - 1;
      }
      const next = this.parsedAt(index).sentences[at];
      if (!next) return;
      last = next;
      yield next;
    }
  }

  private runsOn(index: number, direction: Direction): boolean {
    const first = direction === 1 ? index : index - 1;
    const [earlier, later] = [this.passages[first], this.passages[first + 1]];
    if (!earlier || !later || later.isApart || earlier.channel !== later.channel) return false;
    const isPlain = ({ isItem, hiding }: Passage): boolean => !isItem && !isConcealed(hiding);
    return later.sharesContainer === true || (isPlain(earlier) && isPlain(later));
  }

  private parsedAt(index: number): { syntax: Syntax; sentences: Sentence[] } {
    let parsed = this.parsed.get(index);
    if (!parsed) {
      const syntax = this.parse(this.passages[index]?.text ?? '');
      parsed = { syntax, sentences: unitsOf(syntax).map((unit) => ({ ...unit, index })) };
      this.parsed.set(index, parsed);
    }
    return parsed;
  }
}

export function boundaryOf({ before, after }: Unit, direction: Direction): Boundary {
  // What stands open above a capital is far more often a heading than the start of an injection.
  return direction === 1 ? after : before === 'open' ? 'line' : before;
}
