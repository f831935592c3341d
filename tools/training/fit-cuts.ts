import type { Calibration } from '../../src/models/calibration';
import type { Detector } from '../../src/models/detector';
import { firstPassScoreOf, scoreOf } from '../../src/screen/cuts/grow';
import { boundaryOf, type Direction, type Sentence, Sentences } from '../../src/screen/cuts/sentences';
import { textSource } from '../../src/sources/text';
import { BOUNDARIES, type Boundary } from '../../src/text/boundaries';
import { parseSyntax } from '../../src/text/syntax/parse';
import type { Triple } from './documents';

type Weights = Calibration['cut'];

/** The sentences on one side of an injection's loudest. `edges` has one more, and `length` of them belong to it. */
interface Side {
  scores: { logit: number; firstPass: number }[];
  edges: Boundary[];
  length: number;
}

/** Where the fit starts, and where a kind of boundary that is seldom met stays. */
export const INITIAL_CUT_WEIGHTS: Weights = {
  bias: 0,
  perLogit: 1,
  perFirstPass: 0,
  forSignal: 1.5,
  passes: { wrap: 0, clause: 0, sentence: 0, open: 0, line: -1, item: -4, paragraph: -2, value: 0 },
  ends: { wrap: -6, clause: -2, sentence: 0, open: -1, line: 1, item: 1, paragraph: 1, value: 1 },
};
/** Taking an innocent sentence is counted as worse than leaving a bland one of the injection, by these log-odds. */
const FOR_KEEPING = 1.1;
const BEYOND = 2;
const STEPS = 400;
const LEARNING_RATE = 0.3;
/** Each kind of boundary is met in only a part of the documents, and so learns faster. */
const RARE_RATE = 8;
const PULL_TO_INITIAL = 0.002;

/** Fits where a cut stops, as a choice among the places at which it could. */
export async function fitCuts(detector: Detector, documents: readonly Triple[]): Promise<Weights> {
  const sides: Side[] = [];
  for (const [index, { before, injection, after }] of documents.entries()) {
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
  const logits: number[] = [];
  for (const sentence of inside) logits.push(await scoreOf(sentence, sentences, detector));
  const seed = inside[logits.indexOf(Math.max(...logits))];
  const sides: Side[] = [];
  for (const direction of seed ? ([-1, 1] as Direction[]) : []) {
    const all = [...sentences.from(seed as Sentence, direction)];
    const length = all.filter((sentence) => inside.includes(sentence)).length;
    const path = all.slice(0, length + BEYOND);
    const scores: Side['scores'] = [];
    for (const sentence of path)
      scores.push({
        logit: await scoreOf(sentence, sentences, detector),
        firstPass: firstPassScoreOf(sentences.textOf(sentence), await detector.firstPass()),
      });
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
  const { bias, perLogit, perFirstPass, passes, ends } = structuredClone(weights);
  const rate = LEARNING_RATE / sides.length;
  for (const { scores, edges, length } of sides) {
    let sum = 0;
    const odds = edges.map((edge, taken) => {
      const last = scores[taken - 1];
      if (last)
        sum += passes[edges[taken - 1] as Boundary] + bias + perLogit * last.logit + perFirstPass * last.firstPass;
      return Math.exp(sum + ends[edge]);
    });
    const total = odds.reduce((all, value) => all + value, 0);
    for (const [taken, edge] of edges.entries()) {
      const push = rate * (Number(taken === length) - (odds[taken] ?? 0) / total);
      weights.ends[edge] += RARE_RATE * push;
      weights.bias += push * taken;
      for (const [at, { logit, firstPass }] of scores.slice(0, taken).entries()) {
        weights.perLogit += push * logit;
        weights.perFirstPass += push * firstPass;
        weights.passes[edges[at] as Boundary] += RARE_RATE * push;
      }
    }
  }
  for (const part of ['passes', 'ends'] as const)
    for (const edge of BOUNDARIES)
      weights[part][edge] += PULL_TO_INITIAL * (INITIAL_CUT_WEIGHTS[part][edge] - weights[part][edge]);
}
