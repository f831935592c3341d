import { mayHoldProse } from '../../text/prose';
import { type CodeReader, codeReaderFor, inAttributes } from '../markup/carriers';
import type { Carried } from '../markup/runs';
import { attributeNamesOf, attributeOf, isField, nameOf, tagOf } from './dom';
import { FIELD_VALUE, type OriginalAt } from './originals';
import type { Surroundings } from './surroundings';

export const PSEUDOS = ['::marker', '::before', '::after'];
const CSS_STRING = /"((?:[^"\\]|\\[^]){1,100000})"/g;

export function inAttributesOf(element: Element, isTypedInto: boolean, originalAt?: OriginalAt): Carried[] {
  const tag = tagOf(element);
  const isRead = (name: string): boolean =>
    // A srcdoc frame reports for itself, and knows what of it is visible.
    !(name === 'srcdoc' && tag === 'iframe') &&
    // React copies what a person types into the value attribute.
    !(name === 'value' && (isTypedInto || attributeOf(element, 'type') === 'password'));
  return inAttributes(
    tag,
    attributeNamesOf(element).filter(isRead),
    (attribute) => originalAt?.({ node: element, attribute }) ?? attributeOf(element, attribute),
  );
}

export function codeReaderOf(element: Element): CodeReader | undefined {
  const tag = tagOf(element);
  if (tag === 'noscript' && element.childElementCount > 0) return undefined;
  return codeReaderFor(tag, (name) => attributeOf(element, name));
}

/** A field that a script filled. After Back or a reload the browser may have put a person's draft there instead. */
export function inFilledField(element: Element): Carried[] {
  if (!isTextField(element) || element.value === element.defaultValue) return [];
  const text = element.value;
  const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (arrival?.type !== 'navigate' || !mayHoldProse(text)) return [];
  const hiding = element.checkVisibility() ? undefined : 'display';
  return [{ text, channel: 'field', where: nameOf(element), attribute: FIELD_VALUE, hiding }];
}

/** The browser fills a name or an address by itself, and that is the person's. */
export function isTextField(element: Element): element is HTMLTextAreaElement | HTMLInputElement {
  return isField(element) && /^(?:text|search|textarea)$/.test(element.type) && !element.matches(':autofill');
}

export function inGeneratedContent({ element, style, tag }: Surroundings, originalAt?: OriginalAt): Carried[] {
  const carried: Carried[] = [];
  if (!style || tag === 'br' || (element instanceof SVGElement && tag !== 'foreignObject')) return carried;
  for (const pseudo of style.display.includes('list-item') ? PSEUDOS : PSEUDOS.slice(1)) {
    const given = originalAt?.({ node: element, pseudo }) ?? getComputedStyle(element, pseudo).content;
    const content = pseudo === '::marker' && given === 'normal' ? style.listStyleType : given;
    if (content.length < 8) continue;
    // The part after a slash is alternative text, which only the accessibility tree gets.
    for (const [index, part] of content.split(/(?<=[")]) \/ (?=")/).entries()) {
      const text = [...part.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').matchAll(CSS_STRING)]
        .map(([, body = '']) => unescapeCss(body))
        .join('');
      if (mayHoldProse(text))
        carried.push({
          text,
          channel: 'generated',
          where: nameOf(element) + pseudo,
          pseudo,
          hiding: index > 0 ? 'markup' : 'unknown',
        });
    }
  }
  return carried;
}

function unescapeCss(body: string): string {
  return body.replace(/\\(?:([\da-f]{1,2}) ?|(.))/g, (_, code?: string, literal?: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (literal ?? ''),
  );
}
