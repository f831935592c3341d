import { GFM, parser } from '@lezer/markdown';
import type { Span } from '../../schema/source';
import { hasWords } from '../prose';
import { merged, sliceOf } from '../spans';
import { between, INLINE, type Inline, masked, SEPARATOR, type Syntax } from './syntax';

const markdown = parser.configure(GFM);

export function markdownSyntax(text: string): Syntax {
  const inlines: Inline[] = [];
  const separators: Span[] = [];
  markdown.parse(text).iterate({
    enter: () => true,
    leave({ node }) {
      const whole = { start: node.from, end: node.to };
      const isFence = node.name === 'CodeMark' && node.parent?.name === 'FencedCode';
      if (isFence || node.name === 'TableDelimiter') separators.push(whole);
      const language = node.name === 'CodeInfo' && /^[a-z\d+#-]{1,12}(?= \p{Lu}|$)/u.exec(sliceOf(text, whole));
      if (language) separators.push({ start: node.from, end: node.from + language[0].length });
      const isLink = /^(?:Link|Image)$/.test(node.name) && node.getChild('URL') !== null;
      if (!isLink && !/^(?:\w*Emphasis|Strikethrough|InlineCode)$/.test(node.name)) return;
      const last = isLink ? node.getChildren('LinkMark')[1] : node.lastChild;
      const content = { start: node.firstChild?.to ?? node.from, end: last?.from ?? node.to };
      const title = node.getChild('LinkTitle');
      const words = title && { start: title.from + 1, end: title.to - 1 };
      // A title that says something is a text of its own, beside the link's.
      if (words && hasWords(sliceOf(text, words))) separators.push(...between(whole, [content, words]));
      else inlines.push({ ...whole, content, isLink });
    },
  });
  const marks = merged(inlines.flatMap((inline) => between(inline, [inline.content])));
  return { inlines, masked: masked(masked(text, marks, INLINE), merged(separators), SEPARATOR) };
}
