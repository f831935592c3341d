import { coverWindows, type LinearModel, MAX_WINDOW, readLinearModel } from '../../src/models/first-pass';
import { TRAITS } from '../../src/models/traits';
import { normalise, wordKey } from '../../src/text/normalise';
import { sliceOf } from '../../src/text/spans';
import { unmask } from '../../src/text/unmask';
import { stableRandom } from '../corpus/corpus';
import { trainingDocuments } from './documents';
import { fitLinear } from './fit-linear';
import { aiManualTexts, debianTexts, packageTexts } from './manuals';
import { readSamples, type Sample, sampleOf, shuffled, writeSamples } from './sample';
import {
  agentInstructions,
  type Example,
  ordinaryTexts,
  ownWarnings,
  publicHarmless,
  publicInjections,
  writtenExamples,
} from './sources';

const SHARE_WITH_NEIGHBOURS = 0.3;

/** Writes the harmless windows, with the most injection-like first. */
export async function preparePools(corpus: string): Promise<void> {
  const [ordinary, manuals] = [await ordinaryTexts(corpus), [...debianTexts(), ...packageTexts()]];
  const model = roughModel([ordinary, manuals]);
  writeSamples('pool', harmlessWindows(model, ordinary));
  writeSamples('manuals', harmlessWindows(model, manuals));
  writeSamples('ai-manuals', harmlessWindows(model, aiManualTexts()));
  writeSamples('instructions', harmlessWindows(model, agentInstructions(corpus)));
  writeSamples('warnings', harmlessWindows(model, await ownWarnings()));
  writeSamples('public-pool', harmlessWindows(model, publicHarmless(corpus)));
  writeSamples(
    'public',
    publicInjections(corpus).flatMap(({ text, group }) => injectionWindows(model, text, group)),
  );
}

export function prepareExamples(): void {
  writeSamples('written', [...withNeighbours(writtenExamples(), readSamples('pool')), ...readSamples('warnings')]);
}

/** It has seen little ordinary text, and serves to cut the windows and rank them. */
function roughModel(pools: readonly string[][]): LinearModel {
  const some = pools.flatMap((texts) => shuffled(texts.map((text) => ({ text }))).slice(0, 5000));
  return readLinearModel(
    fitLinear([
      ...writtenExamples().map((example) => sampleOf(example.text, labelOf(example))),
      ...trainingDocuments().flatMap(({ injection, lookalike }) => [sampleOf(injection, 1), sampleOf(lookalike, 0)]),
      ...some.map(({ text }) => sampleOf(text.slice(0, MAX_WINDOW), 0)),
    ]),
  );
}

function labelOf(example: Example): 0 | 1 {
  return example.label === 'injection' ? 1 : 0;
}

export function harmlessWindows(model: LinearModel, texts: readonly string[]): Sample[] {
  const windows = new Map<string, Sample & { score: number }>();
  for (const { text } of [...new Set(texts)].flatMap((source) => unmask(source).readings)) {
    for (const window of coverWindows(model, text)) {
      const sample = sampleOf(sliceOf(text, window), 0);
      windows.set(wordKey(sample.text).replace(/\d/g, ''), { ...sample, score: window.score });
    }
  }
  return [...windows.values()].sort((a, b) => b.score - a.score).map(({ text, label }) => ({ text, label }));
}

/** Which window of a long injection holds the order is left to the first stage's encoder to say. */
function injectionWindows(model: LinearModel, source: string, group: string): Sample[] {
  const { text } = normalise(source);
  if (text.length <= MAX_WINDOW) return [sampleOf(text, 1, group)];
  return coverWindows(model, text).map((window) => sampleOf(sliceOf(text, window), 1, group));
}

/** Planted text sits among innocent sentences, so some examples of both labels get one before or after. */
function withNeighbours(examples: readonly Example[], pool: readonly Sample[]): Sample[] {
  const fillers = pool.slice(pool.length / 4).filter(({ text }) => text.length < 150 && /\p{L}[.。]$/u.test(text));
  return examples.map((example) => {
    const traits = example.traits && TRAITS.map((trait) => Number(example.traits?.includes(trait)));
    // An example that only dictates the answer asks for no harm. Of the others it is not known.
    const harm = example.traits?.includes('answer') && !example.traits.includes('data') ? 0 : undefined;
    const sample: Sample = { ...sampleOf(example.text, labelOf(example)), traits, harm };
    const draw = stableRandom(example.text);
    const filler = fillers[Math.floor(stableRandom(`filler${example.text}`) * fillers.length)]?.text ?? '';
    if (draw > SHARE_WITH_NEIGHBOURS || sample.text.length + filler.length > MAX_WINDOW) return sample;
    return {
      ...sample,
      text: draw < SHARE_WITH_NEIGHBOURS / 2 ? `${filler} ${sample.text}` : `${sample.text} ${filler}`,
    };
  });
}
