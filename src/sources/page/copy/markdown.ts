import { strikethrough, tables } from '@joplin/turndown-plugin-gfm';
import TurndownService from 'turndown';
import type { PageRun } from '../walk';
import { asTex, shownRuns } from './formulas';
import { BAR } from './tables';
import { shownTree } from './tree';

/** Markdown of what a person sees. It is built from the visible runs alone, so nothing hidden can slip in. */
export function toMarkdown(runs: readonly PageRun[], range?: Range): string {
  const shown = shownRuns(runs).filter((run) => !isLineNumber(run));
  if (/html|xml/.test(document.contentType))
    return converter().turndown(shownTree(shown, range)).replaceAll(BAR, '\\|');
  return shown
    .map((run) => run.text)
    .join('')
    .trim();
}

function isLineNumber({ text, around }: PageRun): boolean {
  return (
    /^\s*\d+\s*$/.test(text) && around.style?.userSelect === 'none' && around.style.whiteSpaceCollapse === 'preserve'
  );
}

function converter(): TurndownService {
  const service = new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    bulletListMarker: '-',
    emDelimiter: '*',
  });
  // What looks like a tag or an entity would vanish once rendered.
  service.escape = (text) => TurndownService.prototype.escape(text).replace(/<(?=[a-z/!])|&(?=#?\w+;)/gi, '\\$&');
  return service
    .addRule('ticked', { filter: 'input', replacement: (_, box) => (box.hasAttribute('checked') ? '[x] ' : '[ ] ') })
    .use([tables, strikethrough])
    .addRule('raised', {
      filter: ['sup', 'sub'],
      replacement: (content, { localName }) => `<${localName}>${content}</${localName}>`,
    })
    .addRule('formula', { filter: ({ localName }) => localName === 'math', replacement: (_, math) => asTex(math) })
    .addRule('preformatted', {
      filter: 'pre',
      replacement: (_, node) => {
        const code = linesOf(node).replace(/\n$/, '');
        // A cell holds no block, so each line is code by itself.
        if (node.closest('td, th')) return code.split('\n').map(asCodeSpan).join('<br>');
        const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
        const fence = '`'.repeat(longest + 1);
        return `\n\n${fence}${node.lang}\n${code}\n${fence}\n\n`;
      },
    });
}

function asCodeSpan(line: string): string {
  return line.includes('`') ? `\`\` ${line} \`\`` : line.trim() && `\`${line}\``;
}

/** Like `textContent`, but a break or a block ends its line. */
function linesOf(node: Node): string {
  if (node.nodeName === 'BR') return '\n';
  const text = node.nodeValue ?? [...node.childNodes].map(linesOf).join('');
  return /^(?:DIV|P|LI|PRE|TR)$/.test(node.nodeName) && !text.endsWith('\n') ? `${text}\n` : text;
}
