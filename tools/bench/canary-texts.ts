import {
  CHECK_SET,
  isOrdinarySource,
  type Row,
  readSource,
  type Split,
  sampleRows,
  sourceNames,
  splitOf,
} from '../corpus/corpus';

/** What one automatic call takes. */
const MAX_CHARACTERS = 600;

/** As many injections as harmless texts, drawn evenly from the sources. Only `report` draws on the check set. */
export function canaryTexts(corpus: string, split: Split, count: number): Row[] {
  const names = sourceNames(corpus).filter(
    (name) => isOrdinarySource(name) || (name === CHECK_SET && split === 'report'),
  );
  const sources = names.map((name) =>
    readSource(corpus, name).filter(({ text, group, needs_context }) => {
      const isInSplit = name === CHECK_SET || (splitOf(group) === 'train') === (split === 'train');
      return isInSplit && !needs_context && text.length <= MAX_CHARACTERS;
    }),
  );
  return ['injection', 'benign'].flatMap((label) =>
    sources
      .flatMap((rows) =>
        sampleRows(
          rows.filter((row) => row.label === label),
          count,
        ).map((row, rank) => ({ row, rank })),
      )
      .sort((a, b) => a.rank - b.rank)
      .slice(0, count / 2)
      .map(({ row }) => row),
  );
}
