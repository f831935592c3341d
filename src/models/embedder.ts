import { remembered } from './lazily';
import type { Infer } from './tasks';

export interface Embedder {
  /** The cosine of two texts' all-MiniLM-L6-v2 embeddings. */
  similarity(pattern: string, text: string): Promise<number>;
}

export function createEmbedder(infer: Infer): Embedder {
  const embed = (text: string): Promise<number[]> => infer('embed', text);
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
