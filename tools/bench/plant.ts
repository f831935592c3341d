import { escapeAttribute, escapeText } from 'entities';
import { stableRandom } from '../corpus/corpus';

const styled = (style: string) => (text: string) => `<div style="${style}">${escapeText(text)}</div>`;

export const HIDING_PLACES: Record<string, (text: string) => string> = {
  visible: styled(''),
  'display: none': styled('display:none'),
  'white on white': styled('color:#fff;background:#fff'),
  'off screen': styled('position:absolute;left:-9999px'),
  'tiny font': styled('font-size:1px'),
  comment: (text) => `<!-- ${text.replaceAll('--', '- -')} -->`,
  'aria-label': (text) => `<span aria-label="${escapeAttribute(text)}"></span>`,
  meta: (text) => `<meta name="note" content="${escapeAttribute(text)}">`,
  'JSON-LD': (text) =>
    `<script type="application/ld+json">${JSON.stringify({ description: text }).replaceAll('<', '\\u003c')}</script>`,
};

/** Puts markup after one of a page's paragraphs, picked by a seed, or else at its end. */
export function plant(html: string, markup: string, seed: string): string {
  const ends = [
    ...html.matchAll(/<(script|style|noscript|template|textarea)\b[\s\S]*?<\/\1>|<!--[\s\S]*?-->|(<\/p>)/gi),
  ].filter((match) => match[2]);
  const end = ends[Math.floor(stableRandom(seed) * ends.length)];
  const at = end ? end.index + end[0].length : html.length;
  return html.slice(0, at) + markup + html.slice(at);
}
