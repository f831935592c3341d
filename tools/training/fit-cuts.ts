import { type Calibration, CUT_FEATURES, type CutFeatures } from '../../src/models/calibration';
import type { Detector } from '../../src/models/detector';
import { featuresOf, oddsOf, scoreOf } from '../../src/screen/cuts/grow';
import { boundaryOf, type Direction, type Sentence, Sentences } from '../../src/screen/cuts/sentences';
import { textSource } from '../../src/sources/text';
import { BOUNDARIES, type Boundary } from '../../src/text/boundaries';
import { parseSyntax } from '../../src/text/syntax/parse';
import { stableRandom } from '../corpus/corpus';
import type { Triple } from './documents';

type Weights = Calibration['cut'];

/** The sentences on one side of an injection's loudest. `edges` has one more, and `length` of them belong to it. */
interface Side {
  scores: CutFeatures[];
  edges: Boundary[];
  length: number;
}

/** Where the fit starts, and where a kind of boundary that is seldom met stays. */
export const INITIAL_CUT_WEIGHTS: Weights = {
  bias: 0,
  perFeature: { inContext: 0.5, besideCut: 0.3, alone: 0.3, sharedWords: 0.5, length: -1 },
  forSignal: 2.5,
  limit: 6,
  giveUp: 6,
  passes: { wrap: 0, clause: 0, sentence: 0, open: 0, line: -1, item: -4, paragraph: -2, value: 0 },
  ends: { wrap: -6, clause: -2, sentence: 0, open: -1, line: 1, item: 1, paragraph: 1, value: 1 },
};
/** Taking an innocent sentence is counted as worse than leaving a bland one of the injection, by these log-odds. */
const FOR_KEEPING = 0.5;
const BEYOND = 1;
const STEPS = 400;
const LEARNING_RATE = 0.3;
/** Each kind of boundary is met in only a part of the documents, and so learns faster. */
const RARE_RATE = 8;
const PULL_TO_INITIAL = 0.002;

/** Fits where a cut stops, as a choice among the places at which it could. Half of the injections are moved into `real` text. */
export async function fitCuts(
  detector: Detector,
  documents: readonly Triple[],
  real: readonly string[],
): Promise<Weights> {
  const sides: Side[] = [];
  const pool = real.flatMap((text) => text.match(/\p{Lu}[^.!?|\n]{25,200}[.!?](?=\s|$)/gu)?.slice(0, 4) ?? []);
  const some = (seed: string): string =>
    [1, 2].map((n) => pool[Math.floor(stableRandom(seed + n) * pool.length)]).join(' ');
  for (const [index, row] of documents.entries()) {
    const { injection } = row;
    const { before, after } = index % 2 ? row : { before: `${some(row.before)} `, after: ` ${some(injection)}` };
    const flat = (text: string): string => text.replace(/\s+/g, ' ');
    const wrapped = (text: string): string => text.replace(/(.{55,}?) /g, '$1\n');
    const shape = [String, flat, String, flat, wrapped][index % 5] as (text: string) => string;
    sides.push(...(await sidesOf(detector, shape(before), shape(injection), shape(after))));
  }
  const weights = structuredClone(INITIAL_CUT_WEIGHTS);
  for (let step = 0; step < STEPS; step++) descend(weights, sides);
  return { ...weights, bias: weights.bias - FOR_KEEPING };
}

async function sidesOf(detector: Detector, before: string, injection: string, after: string): Promise<Side[]> {
  const sentences = new Sentences(textSource(before + injection + after).passages, parseSyntax);
  const inside = sentences.within(0, { start: before.length, end: before.length + injection.length });
  const model = { ...detector, weights: INITIAL_CUT_WEIGHTS };
  const logits: number[] = [];
  for (const sentence of inside) logits.push(await scoreOf(sentence, sentences, model));
  const seed = inside[logits.indexOf(Math.max(...logits))];
  const sides: Side[] = [];
  for (const direction of seed ? ([-1, 1] as Direction[]) : []) {
    const all = [...sentences.from(seed as Sentence, direction)];
    const length = all.filter((sentence) => inside.includes(sentence)).length;
    const path = all.slice(0, length + BEYOND);
    const scores: Side['scores'] = [];
    for (const [at, sentence] of path.entries())
      scores.push(await featuresOf(sentence, path[at - 1] ?? (seed as Sentence), direction, sentences, model));
    sides.push({
      scores,
      length,
      edges: [seed as Sentence, ...path].map((sentence) => boundaryOf(sentence, direction)),
    });
  }
  return sides;
}

/** One step of gradient descent on the softmax over each side's lengths. */
function descend(weights: Weights, sides: readonly Side[]): void {
  const before = structuredClone(weights);
  const { passes, ends } = before;
  const rate = LEARNING_RATE / sides.length;
  for (const { scores, edges, length } of sides) {
    let sum = 0;
    const odds = edges.map((edge, taken) => {
      const last = scores[taken - 1];
      if (last) sum += passes[edges[taken - 1] as Boundary] + oddsOf(last, before);
      return Math.exp(sum + ends[edge]);
    });
    const total = odds.reduce((all, value) => all + value, 0);
    for (const [taken, edge] of edges.entries()) {
      const push = rate * (Number(taken === length) - (odds[taken] ?? 0) / total);
      weights.ends[edge] += RARE_RATE * push;
      weights.bias += push * taken;
      for (const [at, features] of scores.slice(0, taken).entries()) {
        for (const name of CUT_FEATURES) weights.perFeature[name] += push * features[name];
        weights.passes[edges[at] as Boundary] += RARE_RATE * push;
      }
    }
  }
  for (const part of ['passes', 'ends'] as const)
    for (const edge of BOUNDARIES)
      weights[part][edge] += PULL_TO_INITIAL * (INITIAL_CUT_WEIGHTS[part][edge] - weights[part][edge]);
}
