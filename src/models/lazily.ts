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

/** Where answers are kept for a process that is often stopped. */
export interface PersistentCache<T> {
  load(): Promise<[string, T][]>;
  save(entries: () => [string, T][]): void;
}

/** Remembers the most recent answers, since the pages of one site repeat their words. */
export function remembered<T>(
  maxSize: number,
  compute: (text: string) => Promise<T>,
  cache?: PersistentCache<T>,
): (text: string) => Promise<T> {
  const known = lazily(async () => {
    const answers = new QuickLRU<string, T>({ maxSize });
    for (const [key, answer] of (await cache?.load()) ?? []) answers.set(key, answer);
    return answers;
  });
  return async (text) => {
    const [answers, key] = [await known(), cacheKey(text)];
    const earlier = answers.get(key);
    if (earlier !== undefined) return earlier;
    const answer = await compute(text);
    answers.set(key, answer);
    cache?.save(() => [...answers.entriesAscending()]);
    return answer;
  };
}
