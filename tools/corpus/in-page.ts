import type { Passage } from '../../src/schema/source';
import { passagesOf, walk } from '../../src/sources/page/walk';
import { finish } from '../../src/text/generators';

/** Runs inside a page: the content script's extraction, without the extension around it. */
export function extract(): Passage[] {
  const walked = finish(walk([document], { shadowRootOf: (element) => element.shadowRoot }));
  return finish(passagesOf(walked)).map(({ anchors: _anchors, ...passage }, id) => ({ ...passage, id }));
}
