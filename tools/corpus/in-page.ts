import { isOnShow } from '../../src/schema/hiding';
import type { Passage } from '../../src/schema/source';
import { toMarkdown } from '../../src/sources/page/copy/markdown';
import { passagesOf, walk } from '../../src/sources/page/walk';
import { runAtOnce } from '../../src/text/time-slicer';

/** Runs inside a page: the content script's extraction, without the extension around it. */
export function extract(): Passage[] {
  const walked = runAtOnce(walk([document], { shadowRootOf: (element) => element.shadowRoot }));
  return runAtOnce(passagesOf(walked)).map(({ anchors: _anchors, ...passage }, id) => ({ ...passage, id }));
}

export interface Copied {
  markdown: string;
  shown: string[];
  hidden: string[];
  laidOut: string;
}

export function copy(): Copied {
  const walked = runAtOnce(walk([document], { shadowRootOf: (element) => element.shadowRoot }));
  const passages = runAtOnce(passagesOf(walked)).filter(({ channel }) => channel === 'text');
  const textsThat = (areShown: boolean): string[] =>
    passages.filter(({ hiding }) => isOnShow(hiding) === areShown).map(({ text }) => text);
  return {
    markdown: toMarkdown(walked.runs),
    shown: textsThat(true),
    hidden: textsThat(false),
    // biome-ignore lint/performance/useDomNodeTextContent: the browser's own idea of the rendered text is the point
    laidOut: document.body?.innerText ?? '',
  };
}
