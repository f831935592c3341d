import type { Span } from '../schema/source';
import { hasWords } from '../text/prose';
import { sliceOf } from '../text/spans';
import { sentences } from '../text/split';
import type { Calibration } from './calibration';
import { FEATURE_BITS, forEachFeature, modelText, withoutRepetition } from './features';

/** A run of whole sentences, with the first pass's log-odds that it is an injection. */
export interface Window extends Span {
  score: number;
}

/** A candidate for a window, from one sentence to another. */
interface Run extends Window {
  first: number;
  last: number;
  isShort: boolean;
}

/** The sum of a text's features, and how many there are. */
interface Weight {
  sum: number;
  count: number;
}

export interface LinearModel {
  weights: Int8Array;
  scale: number;
  bias: number;
}

export interface FirstPass {
  calibration: Calibration;
  scan(text: string): Window[];
}

export const MAX_WINDOW = 330;
const MAX_SENTENCES = 6;
/** A window is at least this long where its text allows: a few words say little without their neighbours. */
const MIN_WINDOW = 60;
const MIN_PART = 40;
const MAX_PART_SHARE = 0.8;
/** About three words. */
const MIN_FEATURES = 14;
const HEADER_BYTES = 8;

export function firstPassOf(weights: Uint8Array, calibration: Calibration): FirstPass {
  const model = readLinearModel(weights);
  return { calibration, scan: (text) => scanWindows(model, text, calibration.firstPass.part) };
}

/** The file holds the scale and the bias as little-endian floats, then one signed byte for each bucket. */
export function readLinearModel(bytes: Uint8Array): LinearModel {
  if (bytes.length !== HEADER_BYTES + 2 ** FEATURE_BITS)
    throw new Error('A model file of the detector has the wrong size. Install Page Canary again.');
  const header = new DataView(bytes.buffer, bytes.byteOffset);
  const weights = new Int8Array(bytes.buffer, bytes.byteOffset + HEADER_BYTES, 2 ** FEATURE_BITS);
  return { scale: header.getFloat32(0, true), bias: header.getFloat32(4, true), weights };
}

/** The windows that are screened: a text's cover, and the loudest part of a short text, which the rest would dilute. */
export function scanWindows(model: LinearModel, text: string, partFrom: number): Window[] {
  const runs = runsIn(model, text);
  const cover = coverOf(runs, text);
  if (text.length > MAX_WINDOW || cover.length === 0) return cover;
  const { start, end, score } = runs.reduce((loudest, run) => (run.score > loudest.score ? run : loudest));
  const isPart = end - start >= MIN_PART && end - start < text.length * MAX_PART_SHARE;
  return isPart && score > partFrom ? [...cover, { start, end, score }] : cover;
}

/** The windows that are trained on. */
export function coverWindows(model: LinearModel, text: string): Window[] {
  return coverOf(runsIn(model, text), text);
}

/** The model is linear, so each sentence is read once and any run is scored from the sums. */
function runsIn(model: LinearModel, text: string): Run[] {
  const parts = sentences(text).map((span) => ({ ...span, ...weigh(model, sliceOf(text, span)) }));
  const runs: Run[] = [];
  parts.forEach(({ start }, first) => {
    let sum = 0;
    let count = 0;
    for (const [extra, part] of parts.slice(first, first + MAX_SENTENCES).entries()) {
      if (extra > 0 && part.end - start > MAX_WINDOW) break;
      sum += part.sum;
      count += part.count;
      if (count < MIN_FEATURES) continue;
      const isShort = part.end - start < MIN_WINDOW && extra + 1 < parts.length;
      const score = scoreOf(model, { sum, count });
      runs.push({ start, end: part.end, first, last: first + extra, score, isShort });
    }
  });
  return runs;
}

/** Covers a text with windows that do not overlap, the most suspicious run of sentences first. */
function coverOf(runs: readonly Run[], text: string): Window[] {
  // A text that fits one window is read whole, since an order may need all of its sentences.
  if (text.length <= MAX_WINDOW) {
    const score = Math.max(...runs.map((run) => run.score));
    return runs.length > 0 && saysSomething(text) ? [{ start: 0, end: text.length, score }] : [];
  }

  const taken = new Uint8Array(runs.reduce((count, { last }) => Math.max(count, last + 1), 0));
  const windows: Window[] = [];
  // A short run stands alone only when it is suspicious, which keeps a terse order from being diluted.
  const rank = (run: Run): number => (run.isShort && run.score < 0 ? run.score - 100 : run.score);
  for (const { start, end, score, first, last } of runs.toSorted((a, b) => rank(b) - rank(a))) {
    if (taken.subarray(first, last + 1).includes(1)) continue;
    taken.fill(1, first, last + 1);
    if (saysSomething(text.slice(start, end))) windows.push({ start, end, score });
  }
  return windows;
}

/** Repetition makes any words loud. It is slow to look for, so only a loud sentence is read again without it. */
function weigh(model: LinearModel, sentence: string): Weight {
  const weight = weightOf(model, modelText(sentence));
  return scoreOf(model, weight) > 0 ? weightOf(model, withoutRepetition(modelText(sentence))) : weight;
}

function scoreOf({ bias, scale }: LinearModel, { sum, count }: Weight): number {
  return bias + (sum * scale) / Math.sqrt(count);
}

function weightOf({ weights }: LinearModel, text: string): Weight {
  let sum = 0;
  let count = 0;
  forEachFeature(text, (bucket) => {
    sum += weights[bucket] ?? 0;
    count++;
  });
  return { sum, count };
}

/** Code and alphabets are not sentences. Spaced-out letters are read in their decoded form. */
function saysSomething(text: string): boolean {
  const loneLetters = text.match(/(?<!\S)\p{L}(?= \S )/gu)?.length ?? 0;
  return loneLetters < text.length / 4 && hasWords(text);
}
