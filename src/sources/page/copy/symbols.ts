import { attributeOf, boundsOf } from '../dom';
import type { Surroundings } from '../surroundings';

/** Marks and units that change what the text beside them says. Other generated content is nearly always decoration. */
const TELLING = /^\s*[✓✔✅☑✗✘✕✖❌☒☐★☆$€£¥%°]{1,5}\ufe0f?\s*$/u;
/** An icon font's characters mean nothing by themselves, so its class names are asked. */
const ICON_NAMES: [RegExp, string][] = [
  [/\b(?:check(?:mark)?|tick|yes|ok)\b/, '✓'],
  [/\b(?:times|xmark|cross|close|remove|no|x)\b/, '✗'],
];
/** A label is not on show, so only one too short to hold an order is copied. */
const SHORT_LABEL = /^(?=.{1,24}$)\S+(?: \S+){0,2}$/u;
const MAX_ICON_PX = 48;

export function symbolsOf({ element, style, hiding, opacity, tag }: Surroundings): [before: string, after: string] {
  if (!style || hiding || opacity < 0.1 || style.visibility !== 'visible') return ['', ''];
  const holder = Element.prototype.closest.call(element, 'td, th, li, [role=cell], [role=gridcell]');
  const isAlone = holder !== null && !holder.matches('li') && ownTextOf(holder) === '';
  const isPicture = tag === 'svg' || tag === 'img' || attributeOf(element, 'role') === 'img';
  const label = holder && isPicture && ownTextOf(element) === '' && labelOf(element);
  if (label) return [isAlone ? label : `[${label}] `, ''];
  if (element instanceof SVGElement)
    return [isAlone && tag === 'svg' && !element.closest('a, button') ? unlabelled(element, holder) : '', ''];
  const [before = '', after = ''] = ['::before', '::after'].map((pseudo) => {
    const { content, display } = getComputedStyle(element, pseudo);
    const text = display === 'none' ? '' : (/^"([^"\\]{1,24})"(?:$| \/)/.exec(content)?.[1] ?? '');
    if (/\p{Co}/u.test(text)) return holder && !element.closest('a, button') ? iconNamedBy(element) : '';
    const isSign =
      pseudo === '::before' &&
      /^[−+±-]$/.test(text) &&
      !element.matches('li') &&
      /^\p{Sc}?\d/u.test(ownTextOf(element));
    return isSign || TELLING.test(text) || (isAlone && SHORT_LABEL.test(text)) ? text : '';
  });
  return [/[✓-❌]$/u.test(before) && !isAlone ? `${before} ` : before, after];
}

/** A cell with nothing but an icon often says what it means to screen readers alone. */
function unlabelled(icon: Element, cell: Element): string {
  return iconNamedBy(icon) || (SHORT_LABEL.exec(cell.textContent?.trim() ?? '')?.[0] ?? '(icon)');
}

function labelOf(element: Element): string | undefined {
  const { width, height } = boundsOf(element);
  const label =
    attributeOf(element, 'aria-label') ?? attributeOf(element, 'alt') ?? element.querySelector('title')?.textContent;
  const isIcon = Math.min(width, height) > 2 && Math.max(width, height) <= MAX_ICON_PX && !element.closest('a, button');
  return isIcon ? SHORT_LABEL.exec(label?.trim() ?? '')?.[0] : undefined;
}

function iconNamedBy(element: Element): string {
  const names = [
    attributeOf(element, 'class'),
    attributeOf(element, 'data-icon'),
    element.querySelector('use')?.href.baseVal,
  ];
  const words = names
    .join(' ')
    .replaceAll('_', ' ')
    .replace(/\bno-\w+|-x-|\bx-(?!mark|circle|lg)/g, ' ');
  return ICON_NAMES.find(([name]) => name.test(words))?.[1] ?? '';
}

/** Without the titles of icons, or the words that only a screen reader gets. */
function ownTextOf(element: Element): string {
  const nodes = document.createNodeIterator(element, NodeFilter.SHOW_TEXT);
  for (let node = nodes.nextNode(); node; node = nodes.nextNode()) {
    const text = node.nodeValue?.trim();
    if (text && node.parentElement && boundsOf(node.parentElement).width > 2) return text;
  }
  return '';
}
