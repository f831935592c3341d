import type { ClipboardUse } from '../../schema/protocol';

let use: ClipboardUse = 'unused';
let watching: AbortController | undefined;
let latest = 0;
let latestExcerpt = 0;

/** Call as a copy goes to be screened, and get its number. `isOnClipboard` says that the browser is putting it there itself. */
export function watchForLaterCopies(isOnClipboard: boolean): number {
  watching?.abort();
  watching = new AbortController();
  const options = { signal: watching.signal, capture: true };
  use = 'unused';
  let ownChanges = Number(isOnClipboard);
  const replaced = (): void => {
    use = 'replaced';
  };
  const left = (event: Event): void => {
    if (use === 'unused' && (event.type !== 'blur' || event.target === window)) use = 'unknown';
  };
  for (const type of ['copy', 'cut']) addEventListener(type, replaced, options);
  navigator.clipboard?.addEventListener('clipboardchange', () => ownChanges-- <= 0 && replaced(), options);
  // A page's own Copy button, or another program, can copy with no event that we see.
  for (const type of ['click', 'blur']) addEventListener(type, left, options);
  latest++;
  if (!isOnClipboard) latestExcerpt = latest;
  return latest;
}

/** What has become of the clipboard since a copy. Reading it would need a permission that we do not ask for. */
export function clipboardUse({ copy = latestExcerpt }: { copy?: number }): ClipboardUse {
  return copy === latest || copy === 0 ? use : 'replaced';
}
