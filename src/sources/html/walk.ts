import { html as namespaces, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import type { Hiding } from '../../schema/source';
import { codeReaderFor, inAttributes, inCode, inComment } from '../markup/carriers';
import type { Carried, Scope, Walked } from '../markup/runs';
import {
  FOLDABLE_ROLES,
  FOLDABLE_TAGS,
  INLINE_TAGS,
  ITEM_TAGS,
  nameFrom,
  QUOTING_TAGS,
  UNDRAWN_CONTENT,
} from '../markup/tags';
import { attributeNamesOf, attributeOf, codeIn } from './parse';
import { hidingIn, isFaint, type Paint, paintInside, undoes } from './styles';

export interface HtmlScope extends Scope {
  name: string;
  hiding?: Hiding;
  /** The hiding that an element inside cannot undo. */
  lasting?: Hiding;
  paint: Paint;
  foldable?: boolean;
  keepsLines?: boolean;
}

/** Every word is read. What is hidden is known only from tags, inline styles and the simple rules given. */
export function walkHtml(
  root: Tree.Document,
  rules: ReadonlyMap<string, Hiding>,
  paint: Paint,
): Walked<Tree.Node, HtmlScope> {
  const walked: Walked<Tree.Node, HtmlScope> = { runs: [], carried: [] };
  const carry = (node: Tree.Node, items: Iterable<Carried>): void => {
    for (const item of items) walked.carried.push({ ...item, node });
  };
  const top: HtmlScope = {
    tag: 'body',
    name: 'document',
    block: root,
    isItem: false,
    channel: 'text',
    quoted: false,
    paint,
  };
  const stack = root.childNodes.map((node): [Tree.Node, HtmlScope] => [node, top]).reverse();
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [node, outer] = next;
    if ('data' in node) carry(node, inComment(node.data, outer.name));
    else if ('value' in node)
      walked.runs.push({
        node,
        text: node.value,
        around: outer,
        hiding: outer.hiding ?? (isFaint(outer.paint) ? 'colour' : undefined),
        keepsLines: outer.keepsLines,
      });
    else if ('tagName' in node) {
      const { tagName: tag } = node;
      const attribute = (name: string): string | null => attributeOf(node, name);
      const around = enter(node, outer, rules);
      carry(node, inAttributes(tag, attributeNamesOf(node), attribute));
      // With scripts off, the parser has made elements of what a noscript holds.
      const reader = tag === 'noscript' ? undefined : codeReaderFor(tag, attribute);
      if (reader) carry(node, inCode(reader, codeIn(node), around.name));
      else if (tag === 'br') walked.runs.push({ node, text: '\n', around, keepsLines: true });
      const children = ('content' in node ? node.content : node).childNodes;
      for (const child of children.toReversed()) if (!reader || !('value' in child)) stack.push([child, around]);
    }
  }
  return walked;
}

function enter(element: Tree.Element, outer: HtmlScope, rules: ReadonlyMap<string, Hiding>): HtmlScope {
  const { tagName: tag } = element;
  const [id, classes] = [attributeOf(element, 'id'), attributeOf(element, 'class')];
  const selectors = [...(id ? [`#${id}`] : []), ...(classes?.match(/\S+/g) ?? []).map((name) => `.${name}`)];
  const isMarkup = tag === 'template' || tag === 'noscript';
  const isTitle = tag === 'title' && element.namespaceURI === namespaces.NS.HTML;
  const foldable = outer.foldable || FOLDABLE_TAGS.test(tag) || FOLDABLE_ROLES.test(attributeOf(element, 'role') ?? '');
  const style = attributeOf(element, 'style') ?? '';
  const styled =
    hidingIn(style) ??
    selectors.map((selector) => rules.get(selector)).find(Boolean) ??
    (attributeOf(element, 'hidden') === null ? undefined : 'display');
  const own = isMarkup || UNDRAWN_CONTENT.test(tag) ? 'markup' : styled && (foldable ? 'folded' : styled);
  const lasting = outer.lasting ?? (own === 'tiny' || own === 'visibility' ? undefined : own);
  // A browser lays out an element that it does not know, such as a custom one, in its line.
  const isInline = INLINE_TAGS.test(tag) || tag.includes('-');
  return {
    parent: outer,
    tag,
    name: nameFrom(tag, id, classes),
    block: isInline ? outer.block : element,
    isItem: isInline ? outer.isItem : ITEM_TAGS.test(tag),
    channel: isMarkup || isTitle ? tag : outer.channel,
    hiding: lasting ?? own ?? (undoes(style, outer.hiding) ? undefined : outer.hiding),
    lasting,
    paint: paintInside(outer.paint, style, (name) => attributeOf(element, name)),
    foldable,
    quoted: outer.quoted || QUOTING_TAGS.test(tag),
    keepsLines: outer.keepsLines || tag === 'pre' || tag === 'textarea',
  };
}
