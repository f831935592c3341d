import { decodeHTML, escapeAttribute, escapeText } from 'entities';
import type { Token, DefaultTreeAdapterTypes as Tree } from 'parse5';
import type { Span } from '../../schema/source';
import { type Edit, lineBreaksIn, type WriteOptions } from '../../text/edits';
import { type Mapped, rewrite, unchanged } from '../../text/rewrite';
import { shift, sliceOf } from '../../text/spans';
import { attributeWithout, codeWithout } from '../markup/blank';
import { codeReaderFor } from '../markup/carriers';
import { type Anchor, type Anchored, spansInRun } from '../markup/runs';
import { attributeOf, codeIn } from './parse';

type Passage = Anchored<Tree.Node>;

/** The changes to the markup that take stretches out of its passages, and words out of its tags. The rest stays as it was written. */
export function editsInHtml(
  html: string,
  cuts: readonly [Passage, Span[]][],
  inTags: readonly Span[],
  options: WriteOptions,
): Edit[] {
  const edits = inTags.map((span): Edit => ({ ...span, text: ' ' }));
  // Several passages may share an attribute or a script, which is then written once, without them all.
  const carriers = new Map<number, { anchor: Anchor<Tree.Node>; span: Span; texts: string[] }>();
  for (const [passage, spans] of cuts) {
    for (const anchor of passage.anchors) {
      if (anchor.run) for (const edit of editsInText(html, passage, anchor, spans, options)) edits.push(edit);
      else {
        const span = extentOf(html, anchor);
        if (!carriers.get(span.start)?.texts.push(passage.text))
          carriers.set(span.start, { anchor, span, texts: [passage.text] });
      }
    }
  }
  for (const { anchor, span, texts } of carriers.values()) {
    const text = carrierWithout(anchor, texts);
    const lost = lineBreaksIn(sliceOf(html, span)).split('\n').length - text.split('\n').length;
    edits.push({ ...span, text: text + '\n'.repeat(options.keepLines ? Math.max(0, lost) : 0) });
  }
  // A node that the parser moved and merged can reach over others.
  let done = 0;
  return edits
    .sort((a, b) => a.start - b.start)
    .flatMap((edit) => {
      const start = Math.max(edit.start, done);
      done = Math.max(done, edit.end);
      return start < edit.end ? [{ ...edit, start }] : [];
    });
}

/** Where a stretch of a passage starts in the markup. */
export function offsetInHtml(html: string, passage: Passage, span: Span): number {
  const anchor = passage.anchors.find(({ run }) => !run || run.end > span.start);
  if (!anchor) return 0;
  const extent = extentOf(html, anchor);
  if (anchor.run) return spansInMarkup(html, passage, anchor, [span])[0]?.start ?? extent.start;
  return extent.start + Math.max(0, sliceOf(html, extent).indexOf(sliceOf(passage.text, span).slice(0, 30)));
}

function editsInText(
  html: string,
  passage: Passage,
  anchor: Anchor<Tree.Node>,
  spans: Span[],
  options: WriteOptions,
): Edit[] {
  // A cut that began in an earlier node has its marker there.
  const began =
    passage.anchors[0] !== anchor &&
    spans.some(({ start, end }) => start < (anchor.run?.start ?? 0) && end > (anchor.run?.start ?? 0));
  return spansInMarkup(html, passage, anchor, spans).map((span, index) => ({
    ...span,
    text:
      (began && index === 0 ? '' : escapeText(options.marker)) +
      (options.keepLines ? lineBreaksIn(sliceOf(html, span)) : ''),
  }));
}

function spansInMarkup(html: string, passage: Passage, anchor: Anchor<Tree.Node>, spans: Span[]): Span[] {
  const { run } = anchor;
  if (!run || spansInRun(run, passage.text, spans).length === 0) return [];
  const extent = extentOf(html, anchor);
  const written = asWritten(sliceOf(html, extent), run.text);
  if (!written) return [extent];
  return spansInRun({ ...run, text: written.text }, passage.text, spans).map((span) =>
    shift(written.toSource(span), extent.start),
  );
}

/** Maps a text node onto its markup, which may hold entities, and stray tags that the parser dropped. */
function asWritten(markup: string, value: string): Mapped | undefined {
  const decoded = (text: Mapped): Mapped => rewrite(text, /&#?\w{1,32};?/g, (entity) => decodeHTML(entity));
  const raw = unchanged(markup);
  const letters = value.replace(/\s+/g, '');
  return [decoded(raw), raw, decoded(rewrite(raw, /<\/?[a-z][^<>]*>|\0/gi, () => ''))].find(
    ({ text }) => text.replace(/\s+/g, '') === letters,
  );
}

function extentOf(html: string, { node, attribute }: Anchor<Tree.Node>): Span {
  const toSpan = (first?: Token.Location | null, last = first): Span => ({
    start: first?.startOffset ?? 0,
    end: last?.endOffset ?? 0,
  });
  if (!('tagName' in node)) return toSpan(node.sourceCodeLocation);
  if (!attribute) return toSpan(node.childNodes[0]?.sourceCodeLocation, node.childNodes.at(-1)?.sourceCodeLocation);
  const location = node.sourceCodeLocation?.attrs?.[attribute.toLowerCase()];
  if (location) return toSpan(location);
  // The attributes of a second <body> or <html> tag are added to the first, with no location.
  const pattern = new RegExp(
    String.raw`(?<=<${node.tagName}\s[^>]{0,2000})${attribute.replace(/\W/g, '\\$&')}\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)`,
    'i',
  );
  const match = pattern.exec(html);
  return match ? { start: match.index, end: match.index + match[0].length } : toSpan();
}

function carrierWithout({ node, attribute }: Anchor<Tree.Node>, texts: string[]): string {
  if (!('tagName' in node)) return '<!---->';
  if (attribute) {
    const value = texts.reduce(
      (left, text) => attributeWithout(node.tagName, attribute, left, text),
      attributeOf(node, attribute) ?? '',
    );
    return `${attribute}="${escapeAttribute(value)}"`;
  }
  const reader = codeReaderFor(node.tagName, (name) => attributeOf(node, name));
  return reader ? texts.reduce((left, text) => codeWithout(reader, left, text), codeIn(node)) : '';
}
