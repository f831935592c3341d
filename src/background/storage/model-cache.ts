import { storage } from 'wxt/utils/storage';
import type { PersistentCache } from '../../models/lazily';

const SAVE_AFTER_MS = 200;
const MAX_ENTRIES = 1000;

/** An encoder's answers by hash, in memory until the browser closes: a page seen before wakes no encoder. */
export function cacheFor(name: string): PersistentCache<number[]> {
  const item = storage.defineItem<[string, number[]][]>(`session:answers-${name}`, { fallback: [] });
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    load: () => item.getValue().catch(() => []),
    save(entries) {
      clearTimeout(timer);
      timer = setTimeout(() => void item.setValue(entries().slice(-MAX_ENTRIES)).catch(() => undefined), SAVE_AFTER_MS);
    },
  };
}
