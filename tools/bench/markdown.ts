import { program } from 'commander';
import { pageNames, readPage } from '../corpus/corpus';
import type { Copied } from '../corpus/in-page-copy';
import { inEachPage } from '../corpus/passages';
import { printTable } from './table';

/** A shorter text may stand elsewhere on the page by chance. */
const MIN_LETTERS = 20;

program
  .description('Compares "Copy page" and Defuddle with the visible and the hidden text of real pages.')
  .argument('<corpus>')
  .parse();
const [corpus = ''] = program.args;

const NUMBER = /\d+(?:[.,:]\d+)*/g;
const MEASURES: Record<string, (page: Copied, markdown: string) => [kept: number, all: number]> = {
  'Visible lines, whole': ({ shown }, markdown) => {
    const copied = lettersOf(markdown);
    return weighed(linesOf(shown), (line) => copied.includes(line));
  },
  'Of those, after the line that they follow on the page': ({ shown }, markdown) => {
    const copied = lettersOf(markdown);
    const once = (line: string): boolean => copied.includes(line) && copied.indexOf(line) === copied.lastIndexOf(line);
    const places = [...new Set(linesOf(shown))]
      .filter((line) => line.length >= MIN_LETTERS && once(line))
      .map((line) => copied.indexOf(line));
    return [places.filter((at, index) => at >= (places[index - 1] ?? 0)).length, places.length];
  },
  "Visible numbers that are not split or joined to another's digits": ({ shown, laidOut }, markdown) => {
    const [copied, rendered] = [markdown, laidOut].map((text) => new Set(text.match(NUMBER)));
    const numbers = (shown.join('\n').match(NUMBER) ?? []).filter((number) => rendered?.has(number));
    return [numbers.filter((number) => copied?.has(number)).length, numbers.length];
  },
  'Hidden passages': ({ shown, hidden }, markdown) => {
    const [copied, visible] = [lettersOf(markdown), lettersOf(shown.join(''))];
    const onlyHidden = hidden.map(lettersOf).filter((text) => text.length >= MIN_LETTERS && !visible.includes(text));
    return [onlyHidden.filter((text) => copied.includes(text)).length, onlyHidden.length];
  },
};

const copies: Copied[] = [];
const pages = pageNames(corpus).map((name) => readPage(corpus, name));
await inEachPage(pages, 'copy', (_, json) => void copies.push(JSON.parse(json)));
const rows = Object.entries(MEASURES).map(([name, measure]) => [
  name,
  ...(['markdown', 'byDefuddle'] as const).map((key) => {
    const counts = copies.map((page) =>
      measure(page, page[key].replace(/\]\((?:\\.|[^)])*\)|<\/?(?:su[pb]|br)>/g, ' ')),
    );
    const [kept = 0, all = 0] = [0, 1].map((side) => counts.reduce((sum, pair) => sum + (pair[side] ?? 0), 0));
    return `${((100 * kept) / all).toFixed(2)}% of ${all}`;
  }),
]);
printTable([[`${pages.length} pages`, 'Copy page', 'Defuddle'], ...rows]);

function linesOf(texts: string[]): string[] {
  return texts.flatMap((text) => text.split('\n')).map(lettersOf);
}

function weighed(lines: string[], isKept: (line: string) => boolean): [number, number] {
  return [lines.filter(isKept).join('').length, lines.join('').length];
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function lettersOf(text: string): string {
  return wordsOf(text).join('');
}
