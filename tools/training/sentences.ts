import { sliceOf } from '../../src/text/spans';
import { unitsOf } from '../../src/text/units';
import { fitLinear } from './fit-linear';
import { sampleOf, shuffled } from './sample';
import { ordinaryTexts, publicHarmless, publicInjections, writtenExamples } from './sources';

const ORDINARY_SENTENCES = 60_000;
/** With all the near misses, the model would learn to tell orders apart, and not which sentences go with one. */
const NEAR_MISSES_ONE_IN = 3;

/** Fits the model by which a cut grows. Every sentence of an injection counts as one, the bland ones too. */
export async function fitSentences(corpus: string): Promise<Uint8Array> {
  const written = (label: string): string[] =>
    writtenExamples().flatMap((example) => (example.label === label ? [example.text] : []));
  const injections = sentencesOf([...written('injection'), ...publicInjections(corpus).map(({ text }) => text)]);
  const ordinary = sentencesOf([...(await ordinaryTexts(corpus)), ...publicHarmless(corpus)])
    .filter((text) => text.length < 400 && text.includes(' '))
    .map((text) => sampleOf(text, 0));
  const nearMisses = sentencesOf(written('harmless')).filter((_, index) => index % NEAR_MISSES_ONE_IN === 0);
  return fitLinear([
    ...injections.map((text) => sampleOf(text, 1)),
    ...shuffled(ordinary).slice(0, ORDINARY_SENTENCES),
    ...nearMisses.map((text) => sampleOf(text, 0)),
  ]);
}

function sentencesOf(texts: readonly string[]): string[] {
  const all = texts.flatMap((text) => unitsOf(text).map((unit) => sliceOf(text, unit)));
  return [...new Set(all)].filter((sentence) => /\p{L}/u.test(sentence));
}
