import { checkoutHost, SHIPPED_DETECTOR } from '../corpus/checkout';
import { nativeRuntime } from '../setup/native-runtime';
import { readSamples, type Sample, writeSamples } from './sample';

const CANDIDATES = { pool: 4000, manuals: 10_000 };

/** Ranks the harmless windows that the first pass suspects by how far they fool the shipped small encoder. */
export async function mine(): Promise<void> {
  const { infer } = await checkoutHost(SHIPPED_DETECTOR, nativeRuntime());
  const scored: [number, Sample][] = [];
  for (const [name, count] of Object.entries(CANDIDATES))
    for (const sample of readSamples(name).slice(0, count))
      scored.push([(await infer('small', sample.text))[0] ?? 0, sample]);
  writeSamples(
    'mined',
    scored.sort(([a], [b]) => b - a).map(([, sample]) => sample),
  );
}
