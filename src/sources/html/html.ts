import type { Passage, Span } from '../../schema/source';
import { runAtOnce } from '../../text/time-slicer';
import { toPassages } from '../markup/passages';
import { byPassage, type ParsedInput } from '../parsed-input';
import { parseHtml } from './parse';
import { paintAtTop, simpleRules } from './styles';
import { walkHtml } from './walk';
import { type TagWords, wordsInTags } from './words-in-tags';
import { editsInHtml, offsetInHtml } from './write';

const NOT_RENDERED =
  'The HTML was parsed, not rendered: scripts did not run, and only inline styles and simple style rules tell what is hidden.';

/** A page that is not rendered. */
export function readHtml(html: string): ParsedInput {
  const { root, gaps } = parseHtml(html);
  const anchored = runAtOnce(toPassages(walkHtml(root, simpleRules(html), paintAtTop(html)), ({ name }) => name));
  const passageAt = (id: number) => anchored[id] as (typeof anchored)[number];
  const inTags = gaps.length === 0 ? wordsInTags(html, root) : [];
  const tagAt = (id: number): TagWords | undefined => inTags[id - anchored.length];
  const passages: Omit<Passage, 'id'>[] = [
    ...anchored.map(({ anchors: _anchors, ...passage }) => passage),
    ...inTags.map(
      ({ text }) => ({ text, channel: 'attribute', where: 'a tag', hiding: 'markup', isApart: true }) as const,
    ),
  ];
  return {
    text: html,
    source: { passages: passages.map((passage, id) => ({ ...passage, id })), gaps },
    notes: [NOT_RENDERED],
    editsFor: (cuts, options) =>
      editsInHtml(
        html,
        [...byPassage(cuts)].flatMap(([id, spans]): [ReturnType<typeof passageAt>, Span[]][] =>
          tagAt(id) ? [] : [[passageAt(id), spans]],
        ),
        cuts.flatMap(({ passage }) => tagAt(passage)?.spans ?? []),
        options,
      ),
    locate: ({ passage, span }) => ({
      offset: tagAt(passage)?.spans[0]?.start ?? offsetInHtml(html, passageAt(passage), span),
    }),
  };
}
