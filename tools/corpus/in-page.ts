import { toPassages } from '../../src/page/passages';
import { walk } from '../../src/page/walk';
import type { Passage } from '../../src/schema/passage';

/** Runs inside a page: the content script's extraction, without the extension around it. */
export function extract(): Passage[] {
  const walked = finish(walk([document], { shadowRootOf: (element) => element.shadowRoot }));
  return finish(toPassages(walked)).map(({ spots: _spots, ...passage }, id) => ({ ...passage, id }));
}

function finish<T>(steps: Generator<void, T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
