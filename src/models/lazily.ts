import QuickLRU from 'quick-lru';
import { cacheKey } from '../text/hash';

/** Loads on first use. A failure is not kept, so the next use tries again. */
export function lazily<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}

/** Remembers the most recent answers, since the pages of one site repeat their words. */
export function remembered<T>(maxSize: number, compute: (text: string) => Promise<T>): (text: string) => Promise<T> {
  const answers = new QuickLRU<string, T>({ maxSize });
  return async (text) => {
    const key = cacheKey(text);
    const answer = answers.get(key) ?? (await compute(text));
    answers.set(key, answer);
    return answer;
  };
}
