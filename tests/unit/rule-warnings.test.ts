import { expect, test } from 'vitest';
import { warningsIn } from '../../src/rules/load';
import { ruleFilesIn } from '../../src/screener/node';

const ruleWith = ({ meta = 'author = "A"', pattern = '"ferry"', condition = '$a' }) =>
  `rule Boats {\n meta:\n  ${meta}\n keywords:\n  $a = ${pattern}\n  $b = "boat"\n condition:\n  ${condition}\n}`;
const warningsFor = (parts) =>
  warningsIn([{ name: 'a.nov', source: ruleWith(parts) }]).map(({ line, message }) => [line, message]);

test.each([
  [{ meta: 'severty = "high"' }, 3, /Write "severity"/],
  [{ meta: 'wieght = 50' }, 3, /Write "weight"/],
  [{ meta: 'severity = "hihg"' }, 3, /one of: low/],
  [{ meta: 'severity "high"' }, 3, /sets nothing/],
  [{ meta: 'weight = 0' }, 3, /never alarm/],
  [{ pattern: '/pay $5 now/' }, 5, /never match/],
  [{ pattern: '/a^b/' }, 5, /never match/],
  [{ pattern: '/[^\\s\\S]/' }, 5, /never match/],
  [{ pattern: '""' }, 5, /matches everything/],
  [{ pattern: '"case:true Plum"' }, 5, /matches everything/],
  [{ condition: 'not $a' }, 8, /matches every text/],
  [{ condition: '$a and not $a' }, 8, /never match/],
  [{ condition: 'all of them and not $b' }, 8, /never match/],
])('%j is warned of at its line', (parts, line, message) => {
  expect(warningsFor(parts)).toEqual([[line, expect.stringMatching(message)]]);
});

test.each([
  { meta: 'owner = "A"' },
  { pattern: '/^pay \\$5$/' },
  { pattern: '/(?m)end$\\n^[^a]/' },
  { condition: '$a and not $b' },
])('%j is not', (parts) => {
  expect(warningsFor(parts)).toEqual([]);
});

test('no built-in rule is', () => {
  expect(warningsIn(ruleFilesIn('rules'))).toEqual([]);
});
