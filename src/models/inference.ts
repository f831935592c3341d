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
/** How many rows of each encoder's four-bit weights share their peaks. */
const GROUPS = { small: 48, large: 64 };
/** After these the small encoder has an output for each token. */
const QUESTIONS = 2;

/** Each encoder is loaded when a text first needs it. */
export function createInference(read: ReadModelFile, loadRuntime: () => Promise<Runtime>): Infer {
  const runtime = lazily(loadRuntime);
  const detector = (folder: string, group: number): Promise<Encoder> =>
    loadEncoder(read, runtime, {
      folder,
      graph: 'model.onnx',
      maxTokens: MAX_TOKENS,
      options: async () => ({
        ...AS_EXPORTED,
        externalData: [{ path: 'weights.bin', data: expandNibbles(await read(`${folder}/weights.bin`), group) }],
      }),
    });
  const small = lazily(() => detector('detector', GROUPS.small));
  const large = lazily(() => detector('detector/large', GROUPS.large));
  const embedder = lazily(() =>
    loadEncoder(read, runtime, { folder: 'embedder', graph: 'model.onnx.gz', maxTokens: MAX_EMBEDDED_TOKENS }),
  );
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
