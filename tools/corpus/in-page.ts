import type { Passage } from '../../src/schema/source';
import { passagesOf, walk } from '../../src/sources/page/walk';
import { runAtOnce } from '../../src/text/time-slicer';

/** Runs inside a page: the content script's extraction, without the extension around it. */
export function extract(): Passage[] {
  const walked = runAtOnce(walk([document], { shadowRootOf: (element) => element.shadowRoot }));
  return runAtOnce(passagesOf(walked)).map(({ anchors: _anchors, ...passage }, id) => ({ ...passage, id }));
}
