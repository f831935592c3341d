import { expect, test } from 'vitest';
import { Novelty } from '../../src/content/reading/novelty';

const ids = new Map();
const passagesOf = (...texts) =>
  texts.map((text) => ({ id: ids.get(text) ?? ids.set(text, ids.size).get(text), text, channel: 'text', where: 'p' }));

function newAfter(before, after) {
  const novelty = new Novelty();
  novelty.newIn(passagesOf(...before));
  return novelty.newIn(passagesOf(...after)).map(({ text, isApart }) => (isApart ? `|${text}` : text));
}

test('a new passage comes with one neighbour on each side, and stretches are kept apart', () => {
  const page = ['A.', 'B.', 'C.', 'D.', 'E.', 'F.'];
  expect(newAfter(page, page.toSpliced(5, 0, 'Y.').toSpliced(2, 0, 'X.'))).toEqual([
    '|B.',
    'X.',
    'C.',
    '|E.',
    'Y.',
    'F.',
  ]);
  expect(newAfter(page, page.toReversed())).toEqual([]);
});

test('a sentence is followed back to its start', () => {
  expect(newAfter(['A.', 'one', 'two'], ['A.', 'one', 'two', 'three.'])).toEqual(['|one', 'two', 'three.']);
});

test('old halves that now stand together are new', () => {
  expect(newAfter(['one', 'B.', 'two.'], ['one', 'two.'])).toEqual(['|one', 'two.']);
});
