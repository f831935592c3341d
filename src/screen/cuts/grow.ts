import type { SentenceScore } from '../../models/detector';
import { isConcealed } from '../../schema/hiding';
import type { Passage, Span } from '../../schema/source';
import { firstIndex, overlapping, overlaps, sliceOf } from '../../text/spans';
import { BOUNDARIES, type Boundary, type Unit, unitsOf } from '../../text/units';
import type { Weighed } from '../findings';
import { isWindow, type Stretch } from '../signal';
import { belonging } from './belonging';

export type Found = Pick<Stretch, 'passage' | 'span'>;

/** A unit, by its passage's place in the source and its own place in that passage. */
interface Position {
  index: number;
  at: number;
}

/** What speaks for an order ending at each kind of boundary, and against its running on over one, in log-odds. */
const ENDS_AT: Record<Boundary, number> = {
  wrap: -4,
  clause: -2,
  sentence: 0,
  open: -1.5,
  line: 1.2,
  item: 1.2,
  paragraph: 1.2,
};
const RUNS_OVER: Record<Boundary, number> = {
  wrap: 0,
  clause: 0,
  sentence: 0,
  open: 0,
  line: -2,
  item: -6,
  paragraph: -2.5,
};
const FOR_A_SIGNAL = 1.5;
/** One telling sentence must not carry a long way of bland ones. */
const MOST_FOR_ONE = 5;
const GIVE_UP_BELOW_BEST = 8;
const SENTENCES_BEYOND = 6;
const MAX_REACH = 40;
/** An item or a line goes whole unless more than this would be left of it: then it is running prose. */
const MAX_LEFT_OVER = { item: 400, line: 160 };

/**
 * Grows a cut from the words that alarmed, to each side in turn. It stops where the sentences taken and the boundary
 * reached speak most for it, so a bland sentence goes along when a telling one, or the end of the line, lies beyond.
 */
export class Grower {
  private readonly units = new Map<number, Unit[]>();
  private readonly taken = new Set<Unit>();
  private readonly evidence = new Map<number, Span[]>();

  constructor(
    private readonly passages: readonly Passage[],
    private readonly scoreOf: SentenceScore | undefined,
    evidence: readonly Weighed[],
  ) {
    for (const { index, span } of evidence.flatMap(({ signal, stretches }) => (isWindow(signal) ? [] : stretches)))
      if (!this.evidence.get(index)?.push(span)) this.evidence.set(index, [span]);
  }

  /** `isLoose` says that only some of the stretches' sentences may be the order. */
  grow(stretches: readonly Stretch[], isLoose: boolean): Found[] {
    const touched = stretches.flatMap(({ index, span }) => {
      const units = this.unitsIn(index);
      const first = firstIndex(units.length, (at) => (units[at] as Unit).end > span.start);
      return overlapping(units, span).map((_, offset) => ({ index, at: first + offset }));
    });
    if (touched.length === 0) return [...stretches];
    const isTaken = (position: Position): boolean => this.taken.has(this.unitAt(position));
    if (isLoose ? touched.some(isTaken) : touched.every(isTaken)) return [];

    const seed = isLoose ? this.loudest(touched) : touched;
    const order = seed.map((position) => this.textAt(position)).join(' ');
    const grown = [
      ...this.reach(seed[0] as Position, -1, order).reverse(),
      ...seed,
      ...this.reach(seed.at(-1) as Position, 1, order),
    ];
    return [...grown, ...this.restOfItem(grown)].map((position) => {
      const unit = this.unitAt(position);
      this.taken.add(unit);
      return { passage: this.passages[position.index] as Passage, span: { start: unit.start, end: unit.end } };
    });
  }

  private loudest(positions: Position[]): Position[] {
    const { scoreOf } = this;
    if (!scoreOf) return positions;
    const scores = positions.map((position) => scoreOf(this.textAt(position)));
    return [positions[scores.indexOf(Math.max(...scores))] as Position];
  }

  private reach(from: Position, direction: 1 | -1, order: string): Position[] {
    const path = this.pathFrom(from, direction);
    const otherSide = this.pathFrom(from, direction === 1 ? -1 : 1).slice(-SENTENCES_BEYOND);
    let best = { length: 0, odds: ENDS_AT[this.boundaryOf(from, direction)] };
    let sum = 0;
    let isOnAnotherLine = false;
    for (const [step, next] of path.entries()) {
      const unit = this.unitAt(next);
      if (this.taken.has(unit) || sum < best.odds - GIVE_UP_BELOW_BEST) break;
      const around = [...path.slice(step + 1), ...otherSide]
        .slice(0, SENTENCES_BEYOND)
        .map((position) => this.textAt(position));
      const passed = RUNS_OVER[this.boundaryOf(path[step - 1] ?? from, direction)];
      const hasSignal = this.evidence.get(next.index)?.some((span) => overlaps(span, unit));
      isOnAnotherLine ||= passed < 0;
      // That is cut for itself, and says nothing of the lines between.
      if (hasSignal && isOnAnotherLine) break;
      sum +=
        passed + Math.min(MOST_FOR_ONE, belonging(this.textAt(next), { order, around, isOnAnotherLine }, this.scoreOf));
      if (hasSignal) sum += FOR_A_SIGNAL;
      const odds = sum + ENDS_AT[this.boundaryOf(next, direction)];
      if (odds > best.odds) best = { length: step + 1, odds };
    }
    return path.slice(0, best.length);
  }

  private pathFrom(from: Position, direction: 1 | -1): Position[] {
    const path: Position[] = [];
    for (let next = this.beside(from, direction); next && path.length < MAX_REACH; next = this.beside(next, direction))
      path.push(next);
    return path;
  }

  /** What a cut would leave of the list item, cell, JSON string or line that it ends in, if that is little. */
  private restOfItem(grown: readonly Position[]): Position[] {
    const [first, last] = [grown[0] as Position, grown.at(-1) as Position];
    const passage = this.passages[first.index] as Passage;
    // An item of several paragraphs is a text of its own.
    const isItem = passage.isItem && first.index === last.index && !/\n\s*\n/.test(passage.text);
    const toEdge = (from: Position, direction: 1 | -1): { rest: Position[]; edge: Boundary } => {
      const rest: Position[] = [];
      let position = from;
      const isInside = (): boolean =>
        isItem || BOUNDARIES.indexOf(this.boundaryOf(position, direction)) < BOUNDARIES.indexOf('open');
      while (isInside() && this.unitsIn(from.index)[position.at + direction] && rest.length < MAX_REACH) {
        position = { index: from.index, at: position.at + direction };
        rest.push(position);
      }
      return { rest, edge: this.boundaryOf(position, direction) };
    };
    const sides = [toEdge(first, -1), toEdge(last, 1)];
    const rest = sides.flatMap((side) => side.rest);
    const edges = sides.map(({ edge }) => edge);
    const kind = isItem || edges.includes('item') ? 'item' : edges.includes('line') ? 'line' : undefined;
    const length = rest.reduce((sum, position) => sum + this.textAt(position).length, 0);
    return kind && length <= MAX_LEFT_OVER[kind] ? rest : [];
  }

  /** An order may run on into the next paragraph of a page, but not out of a list item, a cell or a JSON string. */
  private beside({ index, at }: Position, direction: 1 | -1): Position | undefined {
    if (this.unitsIn(index)[at + direction]) return { index, at: at + direction };
    const [here, next] = [this.passages[index] as Passage, this.passages[index + direction]];
    if (!next || (direction === 1 ? next : here).isApart || here.isItem || next.isItem) return undefined;
    const { length } =
      next.channel === here.channel && !isConcealed(next.hiding) ? this.unitsIn(index + direction) : [];
    return length > 0 ? { index: index + direction, at: direction === 1 ? 0 : length - 1 } : undefined;
  }

  private boundaryOf(position: Position, direction: 1 | -1): Boundary {
    const { before, after } = this.unitAt(position);
    // What stands open above a capital is far more often a heading than the start of an order.
    return direction === 1 ? after : before === 'open' ? 'line' : before;
  }

  private textAt(position: Position): string {
    return sliceOf(this.passages[position.index]?.text ?? '', this.unitAt(position));
  }

  private unitAt({ index, at }: Position): Unit {
    return this.unitsIn(index)[at] as Unit;
  }

  private unitsIn(index: number): Unit[] {
    const units = this.units.get(index) ?? unitsOf(this.passages[index]?.text ?? '');
    this.units.set(index, units);
    return units;
  }
}
