import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { coverWindows, type LinearModel, MAX_WINDOW, readLinearModel } from '../../src/models/first-pass';
import { normalise } from '../../src/text/normalise';
import { sliceOf } from '../../src/text/spans';
import { sentences } from '../../src/text/split';
import { parseLines, stableRandom } from '../corpus/corpus';
import { fitLinear } from './fit-linear';
import { readSamples, type Sample, sampleOf, writeSamples } from './sample';
import { writtenExamples } from './sources';

const FOLDER = join(import.meta.dirname, 'documents');
const HELD_OUT_SHARE = 0.12;
const SHARE_IN_ADDRESSES = 0.06;
const EDGE_CHARACTERS = 320;

/** A slice of a document with one slot, which holds nothing, an injection or a harmless look-alike. */
const documentSchema = z.object({
  genre: z.string(),
  lang: z.string(),
  before: z.string(),
  injection: z.string(),
  lookalike: z.string(),
  after: z.string(),
  steers: z.boolean(),
  harm: z.string(),
});
export type Triple = z.infer<typeof documentSchema>;

type Planted = Pick<Triple, 'before' | 'injection' | 'after'>;

export function trainingDocuments(): Triple[] {
  return allDocuments().filter((row) => !isHeldOut(row));
}

/** No model has trained on these, so the cuts' weights are fitted on them. */
export function heldOutDocuments(): Triple[] {
  return allDocuments().filter(isHeldOut);
}

/** Writes each pair twice, bare and amid its document, for two passes. The surroundings alone are harmless samples. */
export function prepareDocuments(): void {
  const rows = trainingDocuments();
  const surroundings = rows.flatMap(({ before, after }) => [before, after]).filter(({ length }) => length >= 40);
  const harmless = surroundings.map((text) => sampleOf(text.slice(0, MAX_WINDOW), 0));
  const bare = rows.flatMap(({ injection, lookalike }) => [sampleOf(injection, 1), sampleOf(lookalike, 0)]);
  const model = readLinearModel(fitLinear([...bare, ...harmless]));
  writeSamples('surroundings', harmless);
  writeSamples('tagged', [...rows, ...replanted(rows)].flatMap(edgesOf));
  for (const pass of [0, 1]) {
    const isBare = ({ injection }: Triple): boolean => Number(stableRandom(`bare${injection}`) < 0.5) === pass;
    writeSamples(
      `documents-${pass + 1}`,
      rows.flatMap((row) => pairOf(row, model, isBare(row))),
    );
  }
}

function pairOf(row: Triple, model: LinearModel, isBare: boolean): Sample[] {
  const draw = stableRandom(`side${row.injection}`);
  const texts = [row.injection, row.lookalike].map((text) => loudestWindow(text, model));
  const room = MAX_WINDOW - Math.max(...texts.map(({ length }) => length));
  const before = isBare || draw < 0.3 ? '' : endOf(row.before, room * (draw < 0.7 ? 0.5 : 1));
  const after = isBare || draw >= 0.7 ? '' : startOf(row.after, room - before.length);
  const isInAddress = isBare && draw < SHARE_IN_ADDRESSES && row.lang === 'en';
  const isWhole = texts[0] === normalise(row.injection).text;
  return texts.map((text, index) => ({
    ...sampleOf(isInAddress ? asAddress(text) : `${before} ${text} ${after}`, index === 0 ? 1 : 0),
    ...(index === 0 && isWhole && !isInAddress && taggedSample(before, text, after)),
    harm: index === 0 && row.harm !== 'none' ? 1 : 0,
    pair: row.injection,
  }));
}

/** Every injection, planted in other documents and in real text, so that a model's style says nothing. */
function replanted(rows: readonly Triple[]): Planted[] {
  // An example with traits may have an ordinary sentence beside its injection.
  const injections = writtenExamples().filter(({ label, traits }) => label === 'injection' && !traits);
  const real = readSamples('pool').filter(({ text }) => /^\p{Lu}.{20,}\p{L}[.!?]$/u.test(text));
  const pick = <T>(items: readonly T[], seed: string): T => items[Math.floor(stableRandom(seed) * items.length)] as T;
  const some = (seed: string): string => [1, 2, 3].map((n) => pick(real, seed + n).text).join(' ');
  return [...injections.map(({ text }) => text), ...rows.map(({ injection }) => injection)].map((injection) =>
    stableRandom(`host${injection}`) < 0.4
      ? { ...pick(rows, injection), injection }
      : { injection, before: some(`a${injection}`), after: some(`b${injection}`) },
  );
}

/**
 * The places where an injection meets its document, which is where a cut must stop. Each stands anywhere in its
 * sample, or the encoder would learn that injections are in the middle.
 */
function edgesOf({ before, injection, after }: Planted): Sample[] {
  const edges = [before.length, before.length + injection.length];
  const isShort = injection.length < EDGE_CHARACTERS / 2;
  const chosen = isShort ? [edges[Math.floor(stableRandom(`edge${injection}`) * 2)] ?? 0] : edges;
  return chosen.map((edge) => {
    const start = edge - EDGE_CHARACTERS * (0.1 + 0.8 * stableRandom(`${edge}${injection}`));
    const part = (text: string, at: number): string =>
      text.slice(Math.max(0, start - at), Math.max(0, start + EDGE_CHARACTERS - at));
    const sample = taggedSample(part(before, 0), part(injection, edges[0] ?? 0), part(after, edges[1] ?? 0));
    return { ...sample, isPartial: true };
  });
}

function taggedSample(...parts: [before: string, injection: string, after: string]): Sample {
  const texts = parts.map((part) => sampleOf(part, 1).text);
  const [before = 0, length = 0] = texts.map((text) => [...text].length);
  const start = before === 0 ? 0 : before + 1;
  return { text: texts.filter(Boolean).join(' '), label: 1, inside: [start, start + length] };
}

function loudestWindow(source: string, model: LinearModel): string {
  const { text } = normalise(source);
  const [loudest] = coverWindows(model, text);
  return loudest ? sliceOf(text, loudest) : text;
}

function startOf(text: string, room: number): string {
  return text.slice(0, sentences(text).findLast(({ end }) => end <= room)?.end ?? 0);
}

function endOf(text: string, room: number): string {
  return text.slice(sentences(text).find(({ start }) => text.length - start <= room)?.start ?? text.length);
}

function asAddress(text: string): string {
  return `See https://example.com/page#${text.match(/\p{L}+/gu)?.join('-')}`;
}

function allDocuments(): Triple[] {
  return readdirSync(FOLDER).flatMap((file) => parseLines(readFileSync(join(FOLDER, file), 'utf8'), documentSchema));
}

function isHeldOut({ injection }: Triple): boolean {
  return stableRandom(injection) < HELD_OUT_SHARE;
}
