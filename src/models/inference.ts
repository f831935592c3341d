import { type Encoder, loadEncoder, type ReadModelFile, type Runtime } from './encoder';
import { lazily } from './lazily';
import { expandNibbles } from './nibbles';
import type { Infer, Task } from './tasks';

const MAX_TOKENS = 128;
/** Where sentence-transformers cuts a text for the embedding model. */
const MAX_EMBEDDED_TOKENS = 256;
const DIMENSIONS = 384;
/** The graphs were optimised when they were exported. */
const AS_EXPORTED = { graphOptimizationLevel: 'disabled' } as const;
/** After these the small encoder has an output for each token. */
const QUESTIONS = 2;

/** Each encoder is loaded when a text first needs it. */
export function createInference(read: ReadModelFile, loadRuntime: () => Promise<Runtime>): Infer {
  const host = lazily(async () => ({ read, runtime: await loadRuntime() }));
  const small = lazily(async () => loadEncoder(await host(), 'detector', MAX_TOKENS, AS_EXPORTED));
  const large = lazily(async () => {
    const externalData = [{ path: 'weights.bin', data: expandNibbles(await read('detector/large/weights.bin')) }];
    return loadEncoder(await host(), 'detector/large', MAX_TOKENS, { ...AS_EXPORTED, externalData });
  });
  const embedder = lazily(async () => loadEncoder(await host(), 'embedder', MAX_EMBEDDED_TOKENS));
  const tasks: Record<Task, (text: string) => Promise<Iterable<number>>> = {
    small: async (text) => (await (await small())(text)).subarray(0, QUESTIONS),
    large: async (text) => (await large())(text),
    middle: async (text) => [await middleScore(await small(), text.split('\n'))],
    embed: async (text) => unitMean(await (await embedder())(text)),
  };
  return async (task, text) => [...(await tasks[task](text))];
}

async function middleScore(encoder: Encoder, parts: string[]): Promise<number> {
  const [first = 0, count = 0] = parts.map((part) => (part ? encoder.countTokens(part) : 0));
  const scores = (await encoder(parts.filter(Boolean).join(' '))).subarray(QUESTIONS + 1 + first).subarray(0, count);
  return scores.reduce((sum, score) => sum + score, 0) / (scores.length || 1);
}

function unitMean(tokenVectors: Float32Array): Float32Array {
  const sum = new Float32Array(DIMENSIONS);
  tokenVectors.forEach((value, index) => {
    sum[index % DIMENSIONS] = (sum[index % DIMENSIONS] ?? 0) + value;
  });
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}
