import { program } from 'commander';
import { pageNames, readPage } from '../corpus/corpus';
import type { Copied } from '../corpus/in-page';
import { inEachPage } from '../corpus/passages';
import { printTable } from './table';

/** A shorter hidden passage may stand in the visible text by chance. */
const MIN_HIDDEN_LETTERS = 20;

program
  .description('Compares "Copy page" with the visible and the hidden text of real pages.')
  .argument('<corpus>')
  .parse();
const [corpus = ''] = program.args;

const totals = { shown: 0, shownLost: 0, laidOut: 0, laidOutLost: 0, hidden: 0, hiddenKept: 0 };
const pages = pageNames(corpus).map((name) => readPage(corpus, name));
await inEachPage(pages, 'copy', (_, json) => {
  const { markdown, shown, hidden, laidOut }: Copied = JSON.parse(json);
  const copied = lettersOf(markdown.replace(/\]\((?:https?|mailto):(?:\\.|[^)])*\)|<\/?(?:su[pb]|br)>/g, ''));
  const lostOf = (text: string): number =>
    wordsOf(text).reduce((sum, word) => sum + (copied.includes(word) ? 0 : word.length), 0);
  const visible = lettersOf(shown.join(''));
  const onlyHidden = hidden
    .map(lettersOf)
    .filter((text) => text.length >= MIN_HIDDEN_LETTERS && !visible.includes(text));
  totals.shown += visible.length;
  // Line by line and in order, since a word may well stand elsewhere too.
  totals.shownLost += shown
    .flatMap((text) => text.split('\n'))
    .map(lettersOf)
    .reduce((sum, line) => sum + (copied.includes(line) ? 0 : line.length), 0);
  totals.laidOut += lettersOf(laidOut).length;
  totals.laidOutLost += lostOf(laidOut);
  totals.hidden += onlyHidden.length;
  totals.hiddenKept += onlyHidden.filter((text) => copied.includes(text)).length;
});

const kept = (lost: number, all: number): string => `${(100 - (100 * lost) / all).toFixed(2)}%`;
printTable([
  [`${pages.length} pages`, 'In the Markdown'],
  ['Visible lines, whole', kept(totals.shownLost, totals.shown)],
  ["The words of the browser's `innerText`, some of them concealed", kept(totals.laidOutLost, totals.laidOut)],
  ['Hidden passages', `${totals.hiddenKept} of ${totals.hidden}`],
]);

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function lettersOf(text: string): string {
  return wordsOf(text).join('');
}
