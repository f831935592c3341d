import { parse, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import { inAttribute, sourceReaderFor } from '../page/carriers';
import { proseInMarkup } from '../page/source-text';
import { FOLDABLE_TAGS, INLINE_TAGS, QUOTING_TAGS } from '../page/surroundings';
import type { Hiding, Passage } from '../schema/passage';

interface Context {
  where: string;
  channel: Passage['channel'];
  hiding?: Hiding;
  isFoldable?: boolean;
  isQuoted?: boolean;
}

const HIDING_STYLES: [RegExp, Hiding][] = [
  [/(?:^|;)display:none/, 'display'],
  [/visibility:hidden/, 'visibility'],
  [/(?:^|;)opacity:(?:0|0?\.0\d*)(?:[;!]|$)/, 'opacity'],
  [/font-size:(?:0[a-z%]*|[0-3](?:\.\d+)?p[xt])(?:[;!]|$)/, 'tiny'],
  [/(?:left|top|text-indent):-\d{4}/, 'off-screen'],
  [/clip:rect\((?:[01](?:px)?,?){4}\)/, 'clipped'],
  [/(?:^|;)color:transparent|(?:^|;)color:([^;]+);(?:.*;)?background(?:-color)?:\1(?:;|$)/, 'colour'],
];

/** The passages of a page that is not rendered. Every word is read; what is hidden is only partly known. */
export function htmlPassages(html: string): Passage[] {
  const passages: Passage[] = [];
  const add = (passage: Omit<Passage, 'id'>): void =>
    void (passage.text.trim() && passages.push({ ...passage, id: passages.length }));
  const carried: Omit<Passage, 'id'>[] = [];
  const hiddenBySelector = simpleRules(html);
  let line: Omit<Passage, 'id'> | undefined;
  const endLine = (): void => {
    if (line) add(line);
    line = undefined;
  };

  const stack: [Tree.Node | 'end of block', Context][] = [
    [parse(html, { scriptingEnabled: false }), { where: 'document', channel: 'text' }],
  ];
  for (let step = stack.pop(); step; step = stack.pop()) {
    const [node, outer] = step;
    if (node === 'end of block') endLine();
    else if ('data' in node) {
      for (const text of proseInMarkup(node.data))
        carried.push({ text, channel: 'comment', where: outer.where, hiding: 'markup' });
    } else if ('value' in node) {
      if (line?.hiding !== outer.hiding && node.value.trim()) endLine();
      line ??= { text: '', channel: outer.channel, where: outer.where, hiding: outer.hiding };
      const start = line.text.length;
      line.text += outer.isQuoted ? node.value : node.value.replace(/[\t\r\n] */g, ' ');
      if (outer.isQuoted) line.quotes = [...(line.quotes?.slice(-50) ?? []), { start, end: line.text.length }];
    } else if ('childNodes' in node) {
      const context = 'tagName' in node ? enter(node, outer, hiddenBySelector) : outer;
      if ('tagName' in node) {
        for (const passage of carriedBy(node, context.where)) carried.push(passage);
        if (sourceReaderFor(node.tagName, '') && node.tagName !== 'noscript') continue;
        if (!INLINE_TAGS.test(node.tagName)) {
          endLine();
          stack.push(['end of block', outer]);
        }
      }
      for (const child of ('content' in node ? node.content : node).childNodes.toReversed())
        stack.push([child, context]);
    }
  }
  endLine();
  for (const passage of carried) add(passage);
  return passages;
}

function enter(element: Tree.Element, outer: Context, hiddenBySelector: Map<string, Hiding>): Context {
  const { tagName: tag } = element;
  const id = attributeOf(element, 'id');
  const selectors = [
    ...(id ? [`#${id}`] : []),
    ...(attributeOf(element, 'class')?.match(/\S+/g) ?? []).map((name) => `.${name}`),
  ];
  const isMarkup = tag === 'template' || tag === 'noscript';
  const isFoldable = outer.isFoldable || FOLDABLE_TAGS.test(tag);
  const styled =
    hidingIn(attributeOf(element, 'style') ?? '') ??
    selectors.map((selector) => hiddenBySelector.get(selector)).find(Boolean) ??
    (attributeOf(element, 'hidden') === undefined ? undefined : 'display');
  return {
    where: tag + (selectors[0]?.slice(0, 32) ?? ''),
    channel: isMarkup || tag === 'title' ? tag : outer.channel,
    hiding: outer.hiding ?? (isMarkup ? 'markup' : styled && (isFoldable ? 'folded' : styled)),
    isFoldable,
    isQuoted: outer.isQuoted || QUOTING_TAGS.test(tag),
  };
}

function* carriedBy(element: Tree.Element, where: string): Generator<Omit<Passage, 'id'>> {
  const { tagName: tag, attrs, childNodes } = element;
  for (const { name, value } of attrs) {
    const { texts, channel } = inAttribute(tag, name, value);
    for (const text of texts) yield { text, channel, where: `${where}[${name.slice(0, 32)}]`, hiding: 'markup' };
  }
  const source = tag === 'noscript' ? undefined : sourceReaderFor(tag, attributeOf(element, 'type') ?? '');
  const [code] = childNodes;
  if (!source || !code || !('value' in code)) return;
  for (const text of source.read(code.value)) yield { text, channel: source.channel, where, hiding: 'markup' };
}

/** Style rules whose selector is one class or one id. */
function simpleRules(html: string): Map<string, Hiding> {
  const rules = [
    ...html.matchAll(/(?<=<style[^>]{0,200}>|\})\s{0,200}([.#][\w-]{1,100})\s{0,20}\{([^{}]{1,2000})(?=\})/gi),
  ];
  return new Map(
    rules.flatMap(([, selector = '', body = '']) => {
      const hiding = hidingIn(body);
      return hiding ? [[selector, hiding] as const] : [];
    }),
  );
}

function hidingIn(declarations: string): Hiding | undefined {
  const compact = declarations.slice(0, 2000).toLowerCase().replace(/\s+/g, '');
  return HIDING_STYLES.find(([pattern]) => pattern.test(compact))?.[1];
}

function attributeOf({ attrs }: Tree.Element, name: string): string | undefined {
  return attrs.find((attribute) => attribute.name === name)?.value;
}
