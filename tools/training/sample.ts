import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { modelText } from '../../src/models/features';
import { isEnglish } from '../../src/text/english';
import { normalise } from '../../src/text/normalise';
import { parseLines, stableRandom } from '../corpus/corpus';

export const WORK_FOLDER = join(import.meta.dirname, '../../.cache/training');

const sampleSchema = z.object({
  text: z.string(),
  label: z.literal([0, 1]),
  group: z.string().optional(),
  /** Whether an injection asks for harm, where that is known. */
  harm: z.literal([0, 1]).optional(),
  /** An injection and its look-alike share one. */
  pair: z.string().optional(),
  /** Where the injection starts and ends, in code points. */
  inside: z.tuple([z.int(), z.int()]).optional(),
  /** It holds only a part of the injection, which may be harmless by itself. It teaches the tokens' labels alone. */
  isPartial: z.boolean().optional(),
  /** One 0 or 1 for each of `TRAITS`, where they are known. */
  traits: z.number().array().optional(),
  isEnglish: z.boolean().optional(),
});
/** One window as the models read it; label 1 is an injection. Windows cut from one text share a group. */
export type Sample = z.infer<typeof sampleSchema>;

export function sampleOf(text: string, label: 0 | 1, group?: string): Sample {
  return { text: modelText(normalise(text).text).toWellFormed(), label, group };
}

export function writeSamples(name: string, samples: readonly Sample[]): void {
  const lines = samples.map((sample) => `${JSON.stringify({ ...sample, isEnglish: isEnglish(sample.text) })}\n`);
  mkdirSync(WORK_FOLDER, { recursive: true });
  writeFileSync(join(WORK_FOLDER, `${name}.jsonl`), lines.join(''));
  console.error(
    `${name}: ${samples.length} windows, ${samples.filter((sample) => sample.label).length} of them injections`,
  );
}

export function readSamples(name: string): Sample[] {
  return parseLines(readFileSync(join(WORK_FOLDER, `${name}.jsonl`), 'utf8'), sampleSchema);
}

export function shuffled<T extends { text: string }>(items: readonly T[], seed = ''): T[] {
  const keyed = items.map((item) => ({ item, key: stableRandom(seed + item.text) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}
