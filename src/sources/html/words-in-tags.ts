import { html as namespaces, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import type { Span } from '../../schema/source';
import { applyEdits } from '../../text/edits';
import { hasWords } from '../../text/prose';
import { matchesOf, merged } from '../../text/spans';

const RAW_TEXT = /^(?:script|style|textarea|title|xmp|iframe|noembed|noframes|plaintext)$/;
const TAG = /(<[/!]?)([a-z][^\s/>]*)((?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*)/gi;
const MIN_WORDS = 6;

export interface TagWords {
  text: string;
  /** Where they stand in the markup, around the attributes that were read. */
  spans: Span[];
}

/**
 * The words in tags that are no value in the tree: bare ones, a repeated attribute, or those of a tag that the parser
 * drops. An agent that is given the markup reads them.
 */
export function wordsInTags(html: string, root: Tree.Document): TagWords[] {
  const blanks = merged(readSpans(root)).map((span) => ({ ...span, text: '\0'.repeat(span.end - span.start) }));
  const found: TagWords[] = [];
  for (const { 1: opener = '', 2: name = '', 3: rest = '', index } of matchesOf(TAG, applyEdits(html, blanks))) {
    const text = name + rest.replace(/\0+/g, '');
    if (!hasWords(text.replace(/["=]/g, ' '), MIN_WORDS)) continue;
    const from = index + opener.length + name.length;
    const parts = [...matchesOf(/[^\0\r\n]+/g, rest)];
    found.push({
      text,
      spans: parts.map((part) => ({ start: from + part.index, end: from + part.index + part[0].length })),
    });
  }
  return found;
}

function readSpans(root: Tree.Document): Span[] {
  const spans: Span[] = [];
  const stack: Tree.Node[] = [...root.childNodes];
  for (let node = stack.pop(); node; node = stack.pop()) {
    const locations = 'data' in node ? [node.sourceCodeLocation] : [];
    if ('tagName' in node) {
      const children = ('content' in node ? node.content : node).childNodes;
      const attributes = node.sourceCodeLocation?.attrs;
      for (const { name, value } of node.attrs) if (value !== '') locations.push(attributes?.[name.toLowerCase()]);
      const isRaw = RAW_TEXT.test(node.tagName) && node.namespaceURI === namespaces.NS.HTML;
      for (const child of children)
        if (isRaw) locations.push(child.sourceCodeLocation);
        else stack.push(child);
    }
    for (const at of locations) if (at) spans.push({ start: at.startOffset, end: at.endOffset });
  }
  return spans;
}
