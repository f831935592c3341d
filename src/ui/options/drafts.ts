import { useState } from 'preact/hooks';
import type * as z from 'zod';

/** State for what was typed and is not yet saved. It outlasts the panel, and the page. */
export function useDraft<T>(name: string, schema: z.ZodType<T>): [T | undefined, (draft: T | undefined) => void] {
  const key = `draft:${name}`;
  const [draft, setDraft] = useState(() => schema.safeParse(JSON.parse(localStorage.getItem(key) ?? 'null')).data);
  const keep = (next: T | undefined): void => {
    setDraft(next);
    if (next === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(next));
  };
  return [draft, keep];
}
