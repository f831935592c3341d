import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linearEngine, literalFinder, nativeEngine } from '../../src/rules/keywords';
import { needOf, TextIndex } from '../../src/rules/prefilter';
import { isPlain, normalise } from '../../src/text/normalise';

const meets = (source, text) => new TextIndex().add(text).meets(needOf(source));

test.each([
  ['(?:ignore|forget) (?:all )?rules', 'FORGET rules', 'forget the ferry'],
  ['colou?r chart', 'color chart', 'colour'],
  ['(?i)ab+cde', 'abbbcde', 'abbb'],
  ['忽略.{0,4}指令', '忽略全部指令', '忽略'],
  ['\\x41bove\\.com', 'Above.com', 'Above org'],
  ['kelvin', '\u212aelvin', 'melvin'],
])('%s may match %j, and cannot match %j', (source, possible, impossible) => {
  expect([meets(source, possible), meets(source, impossible)]).toEqual([true, false]);
});

const pieces = [
  'abc',
  'a',
  'bC',
  'ſ',
  'K',
  'ß',
  '忽',
  '😀',
  ' ',
  '_',
  '’',
  '\\*',
  '\\.',
  '.',
  '\\b',
  '\\s',
  '\\x61',
  '\\u0062',
  '[ab|)]',
  '[^a]',
  '^',
  '$',
  '{',
];
const repeats = ['', '', '', '?', '*', '+', '+?', '{2}', '{0,2}', '{1,3}?', '{,2}'];
const { choice: regexes } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { depthSize: 'small', maxDepth: 3 },
    fc.constantFrom(...pieces),
    tie('choice').map((inner) => `(?:${inner})`),
  ),
  sequence: fc
    .array(fc.tuple(tie('atom'), fc.constantFrom(...repeats)), { maxLength: 4 })
    .map((parts) => parts.flat().join('')),
  choice: fc.array(tie('sequence'), { minLength: 1, maxLength: 2 }).map((options) => options.join('|')),
}));
const texts = fc.string({
  unit: fc.constantFrom(
    'abc',
    'ABC',
    'a',
    'b',
    'bc',
    's',
    'k',
    'ẞ',
    'ß',
    '忽',
    '😀',
    ' ',
    '.',
    '{',
    '_',
    '*',
    '’',
    '\n',
  ),
  maxLength: 6,
});

test.each([
  ['native', nativeEngine],
  ['linear', linearEngine],
])('the index never changes what the %s engine finds', (_, engine) => {
  fc.assert(
    fc.property(regexes, fc.boolean(), fc.array(texts, { minLength: 10 }), (source, ignoreCase, samples) => {
      let find = nativeEngine('x', false);
      try {
        find = engine(source, ignoreCase);
      } catch {
        fc.pre(false);
      }
      for (const text of samples) expect(find(text, new TextIndex().add(text)).length > 0).toBe(find(text).length > 0);
    }),
  );
});

test("a plain text's normal form is index enough for the text as written", () => {
  const unit = fc.constantFrom(...'ab_* \t\r\n’“–‑é×.\\\u200b\u00a0ﬁ', 'abc');
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 12 }).filter(isPlain), (text) => {
      const index = new TextIndex().add(normalise(text).text);
      expect(literalFinder(text, false)(text, index)).toHaveLength(1);
    }),
  );
});
