import type { Gap } from '../../schema/gaps';
import { MAX_CHARACTERS } from '../../schema/limits';
import type { Passage } from '../../schema/source';
import type { Anchored } from '../../sources/markup/runs';
import type { Backdrop } from '../../sources/page/backdrops';
import { isLaidOut } from '../../sources/page/dom';
import { FIELD_VALUE, type OriginalAt } from '../../sources/page/originals';
import { passagesOf, walk } from '../../sources/page/walk';
import { proseInAddress } from '../../text/address';
import { access } from './access';
import { Anchors, type PageAnchor } from './anchors';
import { neighboursOf } from './neighbours';
import { Novelty } from './novelty';
import { isEchoOfTyping } from './typing';

/** A neighbour that is longer comes along only by its near end. */
const MAX_NEIGHBOUR = 2000;

/** Everything that one document has said on its current route, including what it has since taken back. */
export class Reader {
  readonly backdrops = new Map<Element, Backdrop>();
  readonly anchors: Anchors;
  gaps: Gap[] = [];
  /** The characters of running text. */
  textCharacters = 0;
  private characters = 0;
  /** A passage keeps its id for as long as the page says it. */
  private readonly ids = new Map<string, number>();
  private readonly byId = new Map<number, Passage>();
  private count = 0;
  private said = new Set<number>();
  /** The document in reading order, as it was when all of it was last read. */
  private inOrder: Passage[] = [];
  private novelty = new Novelty();

  constructor(
    private readonly originalAt: OriginalAt,
    private readonly onElement: (element: Element, shadowRoot: ShadowRoot | null) => void,
  ) {
    this.anchors = new Anchors(originalAt);
  }

  /** More has passed through the page than the limit, so it is time to start again from what is there now. */
  get isFull(): boolean {
    return this.characters > MAX_CHARACTERS * 1.5;
  }

  /** The document in reading order, and then what it has said at other times. */
  get passages(): Passage[] {
    const placed = new Set(this.inOrder.map(({ id }) => id));
    const others = [...this.said].filter((id) => !placed.has(id));
    const apart = others.map((id, index) => ({
      ...(this.byId.get(id) as Passage),
      isApart: others[index - 1] !== id - 1,
    }));
    return [...new Novelty().newIn(this.inOrder), ...apart];
  }

  passage(id: number): Passage | undefined {
    return this.byId.get(id);
  }

  /** Where the page says a passage now, a hidden copy first. */
  find(id: number): PageAnchor | undefined {
    const anchors = this.anchors.of(id).filter(({ node, run }) => !run || this.anchors.passageAt(node) === id);
    return anchors.find(({ isShown }) => !isShown) ?? anchors[0];
  }

  /** Where a passage is now, though a counter or a clock in it may have moved on. */
  findLatest(id: number): PageAnchor | undefined {
    const wordsOf = (other: number): string | undefined => this.byId.get(other)?.text.replace(/\d+/g, '');
    const alike = [...this.byId.keys()].filter((other) => other > id && wordsOf(other) === wordsOf(id));
    return [id, ...alike.reverse()].map((other) => this.find(other)).find(Boolean);
  }

  /** Reads subtrees, given in their order on the page. Gives what is new, beside its neighbours there. */
  *read(roots: readonly Node[]): Generator<void, Passage[]> {
    const { originalAt, onElement, backdrops } = this;
    const isWhole = roots[0] === document;
    const isInvisibleFrame = !isLaidOut(document);
    const walked = yield* walk(roots, { ...access, originalAt, onElement, backdrops });
    if (isWhole || walked.gaps.length > 0) this.gaps = walked.gaps;
    const read: { passage: Passage; anchors: PageAnchor[] }[] = [];
    for (const { anchors, ...found } of (yield* passagesOf(walked)).concat(addressPassages())) {
      if (anchors[0]?.attribute !== FIELD_VALUE && isEchoOfTyping(found.text)) continue;
      if (isInvisibleFrame && found.channel === 'text') found.hiding = 'frame';
      read.push({ passage: this.remember(found, anchors), anchors });
      yield;
    }
    if (isWhole) this.inOrder = read.map(({ passage }) => passage);
    return this.novelty.newIn(isWhole ? this.inOrder : this.amidNeighbours(read));
  }

  /** Call after reading the whole document, to forget what it no longer says. */
  forgetTakenBack(): void {
    this.said = new Set();
    [this.characters, this.textCharacters] = [0, 0];
    for (const passage of this.inOrder) this.noteSaid(passage);
    this.novelty = new Novelty();
    this.novelty.newIn(this.inOrder);
  }

  /** Call once nothing refers to what was forgotten. */
  prune(): void {
    for (const [key, id] of this.ids) if (!this.said.has(id) && this.ids.delete(key)) this.byId.delete(id);
    this.anchors.prune((id) => this.said.has(id));
  }

  private remember(found: Omit<Passage, 'id'>, anchors: PageAnchor[]): Passage {
    const key = `${found.channel} ${found.hiding} ${found.quotes?.length} ${found.text} ${found.mixedLine?.text ?? ''}`;
    const passage = { ...found, id: this.ids.get(key) ?? this.count++ };
    this.ids.set(key, passage.id);
    if (!this.byId.has(passage.id)) this.byId.set(passage.id, passage);
    this.noteSaid(passage);
    this.anchors.add(passage.id, anchors);
    return passage;
  }

  private noteSaid({ id, text, channel, hiding }: Passage): void {
    if (this.said.has(id)) return;
    this.said.add(id);
    this.characters += text.length;
    if (channel === 'text' && hiding !== 'markup') this.textCharacters += text.length;
  }

  /** Puts each stretch that was read between the passages that stand around it on the page. */
  private amidNeighbours(read: readonly { passage: Passage; anchors: PageAnchor[] }[]): Passage[] {
    const beside = (anchor: PageAnchor | undefined, side: 'before' | 'after'): Passage[] =>
      (anchor?.run ? neighboursOf(anchor.node, side, (node) => this.anchors.passageAt(node)) : [])
        .flatMap((id) => this.byId.get(id) ?? [])
        .map((passage) => asNeighbour(passage, side));
    return read.flatMap(({ passage, anchors }, index) => {
      const next = read[index + 1];
      const after = !next?.anchors[0]?.run || next.passage.isApart ? beside(anchors.at(-1), 'after') : [];
      if (index > 0 && !passage.isApart) return [passage, ...after];
      const stretch = [...beside(anchors[0], 'before').reverse(), passage, ...after];
      return stretch.map((part, place) => ({ ...part, isApart: place === 0 }));
    });
  }
}

function asNeighbour({ id, text, channel, where, hiding, quotes, isItem }: Passage, side: 'before' | 'after'): Passage {
  if (text.length <= MAX_NEIGHBOUR) return { id, text, channel, where, hiding, quotes, isItem };
  // An id that names nothing, since offsets into a part would be wrong for the whole.
  const end = side === 'before' ? text.slice(-MAX_NEIGHBOUR) : text.slice(0, MAX_NEIGHBOUR);
  return { id: 2 ** 40 + id, text: end, channel, where, hiding };
}

function addressPassages(): Anchored<Node>[] {
  return proseInAddress(location.href).map((text) => ({
    text,
    channel: 'url',
    where: 'address bar',
    hiding: 'markup',
    anchors: [{ node: document }],
  }));
}
