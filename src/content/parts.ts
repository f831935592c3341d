import type { toMarkdown } from '../sources/page/markdown';
import type { readPdfAgain } from './pdf/reader';
import { sendToWorker } from './worker-link';

/** What few documents need, and so is left out of the script that they all load. Each is an entry point of that name. */
interface Parts {
  markdown: typeof toMarkdown;
  pdf: typeof readPdfAgain;
}

/** The worker injects it into our own world, which the page cannot reach. */
export async function loadPart<Name extends keyof Parts>(name: Name): Promise<Parts[Name]> {
  if (!(keyOf(name) in globalThis)) await sendToWorker({ type: 'load', part: name });
  return Reflect.get(globalThis, keyOf(name));
}

export function providePart<Name extends keyof Parts>(name: Name, part: Parts[Name]): void {
  Object.assign(globalThis, { [keyOf(name)]: part });
}

function keyOf(name: string): symbol {
  return Symbol.for(`page-canary ${name}`);
}
