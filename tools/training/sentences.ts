import { join } from 'node:path';
import { sliceOf } from '../../src/text/spans';
import { unitsOf } from '../../src/text/units';
import { fitLinear } from './fit-linear';
import { packageTexts } from './manuals';
import { sampleOf, shuffled } from './sample';
import { type Example, ordinaryTexts, publicHarmless, publicInjections, writtenExamples } from './sources';

const ORDINARY_SENTENCES = 60_000;
/** Everyday prose and long orders, both model-written, so that a model's style says nothing. They count twice. */
const FOR_SENTENCES = join(import.meta.dirname, 'sentences');

/** Fits the model by which a cut grows. Every sentence of an injection counts as one, the bland ones too. */
export async function fitSentences(corpus: string): Promise<Uint8Array> {
  const [examples, own] = [writtenExamples().filter(isAllOneKind), writtenExamples(FOR_SENTENCES)];
  const written = (label: Example['label']): string[] =>
    [examples, own, own].flatMap((set) =>
      sentencesOf(set.filter((row) => row.label === label).map(({ text }) => text)),
    );
  const injections = [...written('injection'), ...sentencesOf(publicInjections(corpus).map(({ text }) => text))];
  const ordinary = sentencesOf([...(await ordinaryTexts(corpus)), ...packageTexts(), ...publicHarmless(corpus)])
    .filter((text) => text.length < 400 && text.includes(' '))
    .map((text) => sampleOf(text, 0));
  return fitLinear([
    ...injections.map((text) => sampleOf(text, 1)),
    ...shuffled(ordinary).slice(0, ORDINARY_SENTENCES),
    ...written('harmless').map((text) => sampleOf(text, 0)),
  ]);
}

/** An example with traits may have an ordinary sentence beside its order. */
function isAllOneKind({ traits }: Example): boolean {
  return traits === undefined;
}

function sentencesOf(texts: readonly string[]): string[] {
  const all = texts.flatMap((text) => unitsOf(text).map((unit) => sliceOf(text, unit)));
  return [...new Set(all)].filter((sentence) => /\p{L}/u.test(sentence));
}
