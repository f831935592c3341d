import Defuddle from 'defuddle/full';
import { isOnShow } from '../../src/schema/hiding';
import { toMarkdown } from '../../src/sources/page/copy/markdown';
import { symbolsOf } from '../../src/sources/page/copy/symbols';
import { passagesOf, walk } from '../../src/sources/page/walk';
import { runAtOnce } from '../../src/text/time-slicer';

export interface Copied {
  markdown: string;
  byDefuddle: string;
  shown: string[];
  hidden: string[];
  laidOut: string;
}

/** Runs inside a page. */
export function copy(): Copied {
  const walked = runAtOnce(walk([document], { shadowRootOf: (element) => element.shadowRoot, symbolsOf }));
  const passages = runAtOnce(passagesOf(walked)).filter(({ channel }) => channel === 'text');
  const textsThat = (areShown: boolean): string[] =>
    passages.filter(({ hiding }) => isOnShow(hiding) === areShown).map(({ text }) => text);
  return {
    markdown: toMarkdown(walked.runs),
    shown: textsThat(true),
    hidden: textsThat(false),
    // biome-ignore lint/performance/useDomNodeTextContent: the browser's own idea of the rendered text is the point
    laidOut: document.body?.innerText ?? '',
    byDefuddle: new Defuddle(document, { markdown: true }).parse().content,
  };
}
