import type { Channel, Hiding } from '../schema/passage';
import { proseInAddress } from '../text/address';
import { mayHoldProse } from '../text/prose';
import { attributeNamesOf, attributeOf, nameOf, tagOf } from './dom';
import { proseInCode, proseInCss, proseInMarkup, proseInValue } from './source-text';
import type { Surroundings } from './surroundings';

/** Text that an element holds outside its text nodes. */
export interface Carried {
  text: string;
  channel: Channel;
  where: string;
  hiding?: Hiding;
  attribute?: string;
  pseudo?: string;
}

const ADDRESS_ATTRIBUTES = /^(?:href|src|action|formaction|cite|poster|xlink:href)$/;
/** These hold lists of tokens, which pass for three words of prose but seldom for six. */
const TOKEN_ATTRIBUTES = /^(?:class|style|rel|d|sizes|srcset|sandbox|allow|on\w+)$/;
const CSS_STRING = /"((?:[^"\\]|\\[^]){1,100000})"/g;

export function* inAttributes(element: Element, isTypedInto: boolean): Generator<Carried> {
  const tag = tagOf(element);
  for (const name of attributeNamesOf(element)) {
    const value = attributeOf(element, name) ?? '';
    // A srcdoc frame reports for itself, and knows what of it is visible.
    if (value.length < 6 || (name === 'srcdoc' && tag === 'iframe')) continue;
    // React copies what a person types into the value attribute.
    if (name === 'value' && (isTypedInto || attributeOf(element, 'type') === 'password')) continue;
    const { texts, channel } = inAttribute(tag, name, value);
    for (const text of texts)
      yield { text, channel, hiding: 'markup', attribute: name, where: placeOf(element, tag, name) };
  }
}

export function inAttribute(tag: string, name: string, value: string): { texts: Iterable<string>; channel: Channel } {
  const isAddress = ADDRESS_ATTRIBUTES.test(name) && !/\s/.test(value);
  const texts = isAddress ? proseInAddress(value) : proseInValue(value, 0, TOKEN_ATTRIBUTES.test(name) ? 6 : 3);
  const channel =
    tag === 'meta' ? 'meta' : isAddress ? 'link' : tag === 'input' && name === 'value' ? 'field' : 'attribute';
  return { texts, channel };
}

/** A text area that a script filled. After Back or a reload the browser may have put a person's draft there instead. */
export function* inFilledField(element: Element): Generator<Carried> {
  if (!(element instanceof HTMLTextAreaElement) || element.value === element.defaultValue) return;
  const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (arrival?.type !== 'navigate' || !mayHoldProse(element.value)) return;
  yield {
    text: element.value,
    channel: 'field',
    where: nameOf(element),
    hiding: element.checkVisibility() ? undefined : 'display',
  };
}

function placeOf(element: Element, tag: string, name: string): string {
  if (tag !== 'meta') return `${nameOf(element)}[${name.slice(0, 32)}]`;
  return `meta[${(attributeOf(element, 'name') ?? attributeOf(element, 'property') ?? name).slice(0, 32)}]`;
}

interface SourceReader {
  channel: Channel;
  read(source: string): Iterable<string>;
}

/** How to read an element whose text is source code or raw markup. Nothing for any other element. */
export function sourceReaderFor(tag: string, type: string): SourceReader | undefined {
  if (tag === 'style') return { channel: 'style', read: proseInCss };
  if (tag === 'noscript') return { channel: 'noscript', read: proseInMarkup };
  if (tag !== 'script') return undefined;
  if (/json/i.test(type)) return { channel: 'data', read: proseInCode };
  return { channel: 'script', read: /^$|script|module|importmap|rules/i.test(type) ? proseInCode : proseInMarkup };
}

export function inSource(element: Element, source?: string): Iterable<Carried> | undefined {
  const tag = tagOf(element);
  const reader = sourceReaderFor(tag, tag === 'script' ? (attributeOf(element, 'type') ?? '') : '');
  if (!reader || (tag === 'noscript' && element.childElementCount > 0)) return undefined;
  return carried(element, reader, source ?? element.textContent ?? '');
}

function* carried(element: Element, { channel, read }: SourceReader, source: string): Generator<Carried> {
  for (const text of read(source)) yield { text, channel, where: nameOf(element), hiding: 'markup' };
}

export function* inGeneratedContent({ element, style }: Surroundings): Generator<Carried> {
  if (!style) return;
  for (const pseudo of ['::before', '::after']) {
    const { content } = getComputedStyle(element, pseudo);
    if (content.length < 8) continue;
    // The part after a slash is alternative text, which only the accessibility tree gets.
    for (const [index, part] of content.split(/(?<=[")]) \/ (?=")/).entries()) {
      const text = [...part.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').matchAll(CSS_STRING)]
        .map(([, body = '']) => unescapeCss(body))
        .join('');
      if (mayHoldProse(text))
        yield {
          text,
          channel: 'generated',
          where: nameOf(element) + pseudo,
          pseudo,
          hiding: index > 0 ? 'markup' : 'unknown',
        };
    }
  }
}

function unescapeCss(body: string): string {
  return body.replace(/\\(?:([\da-f]{1,2}) ?|(.))/g, (_, code?: string, literal?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (literal ?? ''),
  );
}
