import { FEATURE_BITS, forEachFeature } from '../../src/models/features';
import { type Sample, shuffled } from './sample';

const EPOCHS = 6;
const LEARNING_RATE = 0.35;
/** Injections are the smaller class, and the first pass must above all not lose one. */
const POSITIVE_WEIGHT = 4;
/** Leaving features out at random keeps one telling word from carrying an example alone. */
const FEATURE_DROPOUT = 0.3;

/** Fits the first pass by logistic regression with AdaGrad, and returns the file that `readLinearModel` reads. */
export function fitLinear(samples: readonly Sample[]): Uint8Array {
  const weights = new Float32Array(2 ** FEATURE_BITS);
  const squares = new Float32Array(2 ** FEATURE_BITS).fill(0.02);
  const rows = shuffled(samples).map(({ text, label }) => ({ label, buckets: bucketsOf(text) }));
  let bias = -3;
  let seed = 1;
  const isKept = (): boolean => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32 > FEATURE_DROPOUT;
  };
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    for (const { label, buckets } of rows) {
      const kept = buckets.filter(isKept);
      const value = 1 / Math.sqrt(buckets.length || 1) / (1 - FEATURE_DROPOUT);
      const logit = kept.reduce((sum, bucket) => sum + (weights[bucket] ?? 0) * value, bias);
      const error = (1 / (1 + Math.exp(-logit)) - label) * (label ? POSITIVE_WEIGHT : 1);
      const gradient = error * value;
      bias -= 0.002 * error;
      for (const bucket of kept) {
        const square = (squares[bucket] ?? 0) + gradient ** 2;
        squares[bucket] = square;
        weights[bucket] = (weights[bucket] ?? 0) - (LEARNING_RATE * gradient) / Math.sqrt(square);
      }
    }
  }
  const scale = weights.reduce((largest, weight) => Math.max(largest, Math.abs(weight)), 0) / 127;
  const quantised = Int8Array.from(weights, (weight) => Math.round(weight / scale));
  return Buffer.concat([new Uint8Array(Float32Array.of(scale, bias).buffer), new Uint8Array(quantised.buffer)]);
}

function bucketsOf(text: string): Uint32Array {
  const buckets: number[] = [];
  forEachFeature(text, (bucket) => buckets.push(bucket));
  return Uint32Array.from(buckets);
}
