import { Parser } from 'htmlparser2';
import { MAX_DEPTH } from '../../schema/limits';
import type { Passage } from '../../schema/source';
import { mayHoldProse } from '../../text/prose';
import { Unreadable } from './document';
import { Lines } from './lines';

export type Attributes = Record<string, string | undefined>;

export interface XmlVisitor {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** Names come without their prefixes, which a file may choose freely. A comment counts as an element named "comment()". */
export function visitXml(xml: string, { open, text, close }: XmlVisitor): void {
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let depth = 0;
  const handlers: ConstructorParameters<typeof Parser>[0] = {
    onopentag(name, attributes) {
      if (++depth > MAX_DEPTH) throw new Unreadable('too-large', `nests its parts over ${MAX_DEPTH} deep`);
      open?.(local(name), Object.fromEntries(Object.entries(attributes).map(([key, value]) => [local(key), value])));
    },
    ontext: text,
    onclosetag(name) {
      depth--;
      close?.(local(name));
    },
    oncomment(value) {
      open?.('comment()', { value });
      close?.('comment()');
    },
  };
  new Parser(handlers, { xmlMode: true }).end(xml);
}

export interface XmlNode {
  name: string;
  attributes: Attributes;
  children: XmlNode[];
  /** Its own, without its children's. */
  text: string;
}

/** For a part that is small enough to hold whole. */
export function treeOf(xml: string): XmlNode {
  const path: XmlNode[] = [{ name: '', attributes: {}, children: [], text: '' }];
  const top = (): XmlNode => path.at(-1) as XmlNode;
  visitXml(xml, {
    open(name, attributes) {
      const node = { name, attributes, children: [], text: '' };
      top().children.push(node);
      path.push(node);
    },
    text: (text) => Object.assign(top(), { text: top().text + text }),
    close: () => path.pop(),
  });
  return top();
}

/** The outermost descendants of that name, in order. */
export function findAll(node: XmlNode | undefined, name: string): XmlNode[] {
  return node?.children.flatMap((child) => (child.name === name ? child : findAll(child, name))) ?? [];
}

export function find(node: XmlNode | undefined, name: string): XmlNode | undefined {
  return findAll(node, name)[0];
}

export function childOf(node: XmlNode | undefined, name: string): XmlNode | undefined {
  return node?.children.find((child) => child.name === name);
}

export function isTrue(value: string | undefined): boolean {
  return /^(?:1|true|on)$/i.test(value ?? '');
}

/** All the prose of XML whose layout we do not know. */
export function proseInXml(xml: string, place: Pick<Passage, 'channel' | 'where' | 'hiding'>): Omit<Passage, 'id'>[] {
  const lines = new Lines(place.where, place.channel);
  const values = new Set<string>();
  // Office's drawings break a paragraph into runs, as Word does.
  const endParagraph = (name: string): void => void (/^(?:r|t|rPr)$/.test(name) || lines.startParagraph());
  visitXml(xml, {
    open(_name, attributes) {
      for (const value of Object.values(attributes)) if (value && mayHoldProse(value, 5)) values.add(value);
    },
    text: (text) => lines.add({}, text, place.hiding),
    close: (name) => (/^(?:latin|ea|cs|\w+Fill|\w+Clr|lum\w+)$/.test(name) ? undefined : endParagraph(name)),
  });
  return [
    ...lines.passages().filter(({ text }) => mayHoldProse(text)),
    ...[...values].map((text) => ({ ...place, text, hiding: 'markup' as const, isApart: true })),
  ];
}
