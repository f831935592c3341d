import type { toMarkdown } from '../sources/page/copy/markdown';
import type { symbolsOf } from '../sources/page/copy/symbols';
import type { Prescreener } from './agent/link';
import type { createQuickScreener } from './clipboard/quick-screener';
import type { readPdfAgain } from './pdf/reader';
import type { Draft } from './reading/typing';
import { sendToWorker } from './worker-link';

/** What the bootstrap keeps for one document, from before the reader is there. */
interface Early {
  document: Document;
  /** Resolves when a person's page may be read. */
  due: Promise<void>;
  isDue?: boolean;
  hasReader?: boolean;
  onTransfer?(event: Event): void;
  /** What to call once `document.open()` has erased our listeners. */
  listeners: (() => void)[];
  isRewritten?: boolean;
  /** What has fired `load`, for the sake of lazy frames. */
  loaded: WeakSet<EventTarget>;
  typedInto: WeakSet<Element>;
  drafts: WeakMap<Element, Draft>;
  lastField?: WeakRef<HTMLInputElement | HTMLTextAreaElement>;
}

/** What our scripts give one another. What few documents need is an entry point of its own, which the worker injects. */
interface Shared {
  early?: Early;
  markdown?: { toMarkdown: typeof toMarkdown; symbolsOf: typeof symbolsOf };
  pdf?: typeof readPdfAgain;
  createQuickScreener?: typeof createQuickScreener;
  /** Only in an agent's browser. */
  prescreener?: Prescreener;
  showNoteAbout?(about: Document, text: string): void;
}

/** An extension's scripts have one global object in each frame, which the page cannot see. */
export function sharedIn(world: object): Shared {
  const key = Symbol.for('page-canary shared');
  if (!(key in world)) Reflect.set(world, key, {});
  return Reflect.get(world, key);
}

export const shared = sharedIn(globalThis);

/** The bootstrap runs first in every document. */
export function early(): Early {
  return shared.early as Early;
}

export async function loadPart<Name extends 'markdown' | 'pdf'>(name: Name): Promise<Required<Shared>[Name]> {
  if (!shared[name]) await sendToWorker({ type: 'load', part: name });
  return (shared as Required<Shared>)[name];
}
