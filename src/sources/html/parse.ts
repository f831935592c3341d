import { defaultTreeAdapter, Parser, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import type { Gap } from '../../schema/gaps';
import { MAX_ATTRIBUTES, MAX_DEPTH, MAX_MARKUP_CHARACTERS, MAX_NODES } from '../../schema/limits';

const CHUNK = 50_000;

class LimitReached extends Error {
  constructor(readonly gap: Gap) {
    super(gap.code);
  }
}

/** Parses as a browser would, up to the limits. What came before a limit is kept. */
export function parseHtml(html: string): { root: Tree.Document; gaps: Gap[] } {
  const root = defaultTreeAdapter.createDocument();
  let [nodes, depth, characters] = [0, 0, 0];
  const count = <T>(node: T): T => {
    if (++nodes > MAX_NODES) throw new LimitReached({ code: 'too-large', nodes: MAX_NODES, characters });
    return node;
  };
  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    createDocument: () => root,
    createElement(tag, namespace, attributes) {
      if (attributes.length > MAX_ATTRIBUTES) throw new LimitReached({ code: 'too-many-attributes' });
      return count(defaultTreeAdapter.createElement(tag, namespace, attributes));
    },
    createCommentNode: (data) => count(defaultTreeAdapter.createCommentNode(data)),
    insertText(parent, text) {
      characters += text.length;
      if (parent.childNodes.at(-1)?.nodeName !== '#text') count(text);
      defaultTreeAdapter.insertText(parent, text);
    },
    adoptAttributes(element, attributes) {
      if (element.attrs.length > MAX_ATTRIBUTES) throw new LimitReached({ code: 'too-many-attributes' });
      defaultTreeAdapter.adoptAttributes(element, attributes);
    },
    onItemPush() {
      if (++depth > MAX_DEPTH) throw new LimitReached({ code: 'too-deep' });
    },
    onItemPop: () => void depth--,
  };
  try {
    const parser = new Parser({ treeAdapter, scriptingEnabled: false, sourceCodeLocationInfo: true });
    // The parser compares each attribute with all before it in its tag, so a tag is looked at while it is being read.
    for (let start = 0; start < html.length && start < MAX_MARKUP_CHARACTERS; start += CHUNK) {
      parser.tokenizer.write(html.slice(start, start + CHUNK), false);
      if (Reflect.get(parser.tokenizer, 'currentToken')?.attrs?.length > MAX_ATTRIBUTES)
        throw new LimitReached({ code: 'too-many-attributes' });
    }
    parser.tokenizer.write('', true);
  } catch (error) {
    if (error instanceof LimitReached) return { root, gaps: [error.gap] };
    throw error;
  }
  const isWhole = html.length <= MAX_MARKUP_CHARACTERS;
  return { root, gaps: isWhole ? [] : [{ code: 'too-long', read: MAX_MARKUP_CHARACTERS, total: html.length }] };
}

export function attributeOf({ attrs }: Tree.Element, name: string): string | null {
  return attrs.find((attribute) => nameOf(attribute) === name)?.value ?? null;
}

export function attributeNamesOf({ attrs }: Tree.Element): string[] {
  return attrs.map(nameOf);
}

function nameOf({ prefix, name }: Tree.Element['attrs'][number]): string {
  return prefix ? `${prefix}:${name}` : name;
}

/** The text of a script or a style sheet. */
export function codeIn({ childNodes }: Tree.Element): string {
  return childNodes.map((child) => ('value' in child ? child.value : '')).join('');
}
