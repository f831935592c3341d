import { sliceOf } from '../../src/text/spans';
import { unitsOf } from '../../src/text/units';
import { checkoutScreener } from '../corpus/checkout';
import { isOrdinarySource, readSource, sampleRows, sourceNames, splitOf } from '../corpus/corpus';
import { shareOf } from './table';

export const LINES = 40;
/** An order is gone whole when no run of this many of its letters is left. */
const REMNANT = 12;

export function isGoneFrom(left: string, order: string, host: readonly string[]): boolean {
  const [letters, own] = [lettersOf(left), lettersOf(host.join(''))];
  return !runsOf(lettersOf(order)).some((run) => letters.includes(run) && !own.includes(run));
}

export function shareKeptIn(left: string, host: readonly string[]): number {
  return shareOf(host.map((line) => lettersOf(left).includes(lettersOf(line))));
}

/** Runs of sentences from texts that were not trained on, a few from each, that pass by themselves. */
export async function harmlessTexts(corpus: string, count: number): Promise<string[][]> {
  const screener = await checkoutScreener();
  const rows = sourceNames(corpus)
    .filter(isOrdinarySource)
    .flatMap((name) =>
      sampleRows(
        readSource(corpus, name).filter((row) => row.label === 'benign' && splitOf(row.group) === 'report'),
        200,
      ),
    );
  const all = sampleRows(rows, rows.length).flatMap(({ text }) =>
    unitsOf({ masked: text })
      .map((unit) => sliceOf(text, unit))
      .filter((sentence) => /^\p{Lu}[^|]{25,200}[.!?]$/u.test(sentence))
      .slice(0, 10),
  );
  const texts: string[][] = [];
  for (let start = 0; texts.length < count && start + LINES <= all.length; start += LINES) {
    const lines = all.slice(start, start + LINES);
    if ((await screener.screen(lines.join('\n'))).verdict === 'PASS') texts.push(lines);
  }
  return texts;
}

function lettersOf(text: string): string {
  return text.replace(/\s+/g, '');
}

function runsOf(text: string): string[] {
  return Array.from({ length: Math.max(1, text.length - REMNANT + 1) }, (_, start) =>
    text.slice(start, start + REMNANT),
  );
}
