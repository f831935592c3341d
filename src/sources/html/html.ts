import type { Span } from '../../schema/source';
import { finish } from '../../text/generators';
import { toPassages } from '../markup/passages';
import { byPassage, type Written } from '../written';
import { parseHtml } from './parse';
import { paintAtTop, simpleRules } from './styles';
import { walkHtml } from './walk';
import { editsInHtml, offsetInHtml } from './write';

const NOT_RENDERED =
  'The HTML was parsed, not rendered: scripts did not run, and only inline styles and simple style rules tell what is hidden.';

/** A page that is not rendered. */
export function readHtml(html: string): Written {
  const { root, gaps } = parseHtml(html);
  const anchored = finish(toPassages(walkHtml(root, simpleRules(html), paintAtTop(html)), ({ name }) => name));
  const passageAt = (id: number) => anchored[id] as (typeof anchored)[number];
  return {
    text: html,
    source: { passages: anchored.map(({ anchors: _anchors, ...passage }, id) => ({ ...passage, id })), gaps },
    notes: [NOT_RENDERED],
    editsFor: (cuts, options) =>
      editsInHtml(
        html,
        [...byPassage(cuts)].map(([id, spans]): [ReturnType<typeof passageAt>, Span[]] => [passageAt(id), spans]),
        options,
      ),
    locate: ({ passage, span }) => ({ offset: offsetInHtml(html, passageAt(passage), span) }),
  };
}
