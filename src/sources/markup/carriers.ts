import type { Channel } from '../../schema/source';
import { proseInAddress } from '../../text/address';
import { proseInCode, proseInCss, proseInMarkup, proseInValue } from './prose-in-code';
import type { Carried } from './runs';
import { nameFrom } from './tags';

/** An element's own attributes, however its tree keeps them. */
export type AttributeOf = (name: string) => string | null;

const ADDRESS_ATTRIBUTES = /^(?:href|src|action|formaction|cite|poster|xlink:href)$/;
/** These hold lists of tokens, which pass for three words of prose but seldom for six. */
const TOKEN_ATTRIBUTES = /^(?:class|style|rel|d|sizes|srcset|sandbox|allow|on\w+)$/;

const CONTROL =
  /^(?:a|button|input|select|textarea|summary|link|checkbox|radio|switch|tab|menuitem|option|slider|spinbutton|(?:combo|text|search)box)$/;

/** A drawing's path holds only numbers and commands of one letter. */
const MORE_THAN_A_PATH = /[^-+.,\d\smlhvcsqtaze]|[a-z]{3}/i;
/** A page repeats its classes on hundreds of elements. */
const wordless = new Set<string>();
const MAX_REMEMBERED = 5000;

export function inAttributes(tag: string, names: readonly string[], attributeOf: AttributeOf): Carried[] {
  const carried: Carried[] = [];
  for (const name of names) {
    const value = attributeOf(name) ?? '';
    const isClass = name === 'class' && value.length < 500;
    if (value.length < 6 || (isClass && wordless.has(value)) || (name === 'd' && !MORE_THAN_A_PATH.test(value)))
      continue;
    const { texts, channel } = inAttribute(tag, name, value);
    const before = carried.length;
    for (const text of texts)
      carried.push({
        text,
        channel,
        hiding: namesControl(tag, name, attributeOf) ? 'label' : 'markup',
        attribute: name,
        where: placeOf(tag, name, attributeOf),
      });
    if (isClass && carried.length === before && wordless.size < MAX_REMEMBERED) wordless.add(value);
  }
  return carried;
}

function namesControl(tag: string, attribute: string, attributeOf: AttributeOf): boolean {
  const isControl =
    CONTROL.test(tag === 'input' ? tag : (attributeOf('role') ?? tag)) && attributeOf('type') !== 'hidden';
  return isControl && /^(?:aria-label|title|placeholder)$/.test(attribute);
}

export function inAttribute(tag: string, name: string, value: string): { texts: Iterable<string>; channel: Channel } {
  const isAddress = isAddressIn(name, value);
  const texts = isAddress ? proseInAddress(value) : proseInValue(value, 0, TOKEN_ATTRIBUTES.test(name) ? 6 : 3);
  const channel =
    tag === 'meta' ? 'meta' : isAddress ? 'link' : tag === 'input' && name === 'value' ? 'field' : 'attribute';
  return { texts, channel };
}

export function isAddressIn(attribute: string, value: string): boolean {
  return ADDRESS_ATTRIBUTES.test(attribute) && !/\s/.test(value);
}

function placeOf(tag: string, name: string, attributeOf: AttributeOf): string {
  if (tag !== 'meta') return `${nameFrom(tag, attributeOf('id'), attributeOf('class'))}[${name.slice(0, 32)}]`;
  return `meta[${(attributeOf('name') ?? attributeOf('property') ?? name).slice(0, 32)}]`;
}

export interface CodeReader {
  channel: Channel;
  read(code: string): Iterable<string>;
}

/** How to read an element whose text is code or raw markup. Nothing for any other element. */
export function codeReaderFor(tag: string, attributeOf: AttributeOf): CodeReader | undefined {
  if (tag === 'style') return { channel: 'style', read: proseInCss };
  if (tag === 'noscript') return { channel: 'noscript', read: proseInMarkup };
  if (tag !== 'script') return undefined;
  const type = attributeOf('type') ?? '';
  if (/json/i.test(type)) return { channel: 'data', read: proseInCode };
  return { channel: 'script', read: /^$|script|module|importmap|rules/i.test(type) ? proseInCode : proseInMarkup };
}

export function* inCode({ channel, read }: CodeReader, code: string, where: string): Generator<Carried> {
  for (const text of read(code)) yield { text, channel, where, hiding: 'markup' };
}

export function inComment(comment: string, where: string): Generator<Carried> {
  return inCode({ channel: 'comment', read: proseInMarkup }, comment, where);
}
