import { loadEncoder, type ReadModelFile } from './encoder';
import { lazily, remembered } from './lazily';

export interface Embedder {
  /** The cosine of two texts' all-MiniLM-L6-v2 embeddings. */
  similarity(pattern: string, text: string): Promise<number>;
}

const DIMENSIONS = 384;
/** Where sentence-transformers cuts a text for this model. */
const MAX_TOKENS = 256;

export function createEmbedder(read: ReadModelFile): Embedder {
  const encoder = lazily(() => loadEncoder(read, 'embedder', MAX_TOKENS));
  const embed = async (text: string): Promise<Float32Array> => unitMean(await (await encoder())(text));
  // Two caches, so that a long text cannot push the rules' own vectors out.
  const patternVector = remembered(5000, embed);
  const textVector = remembered(500, embed);
  return {
    async similarity(pattern, text) {
      const a = await patternVector(pattern);
      const b = await textVector(text);
      return a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0);
    },
  };
}

function unitMean(tokenVectors: Float32Array): Float32Array {
  const sum = new Float32Array(DIMENSIONS);
  tokenVectors.forEach((value, index) => {
    sum[index % DIMENSIONS] = (sum[index % DIMENSIONS] ?? 0) + value;
  });
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}
