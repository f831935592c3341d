import { describe, expect, test } from 'vitest';
import { readRuleFiles } from '../../src/cli/input';
import { parseRules } from '../../src/rules/parse';
import { BACKSLASH_ESCAPE, unescapeOne } from '../../src/text/backslashes';
import { byRules, tiers } from '../support/core';

const files = await readRuleFiles('rules');
const onRe2 = parseRules(files);

/** In an example, `\u{…}` stands for a character that would be invisible in the file. */
const examplesOf = (rule, prefix) =>
  [...rule.meta]
    .filter(([key]) => key.startsWith(prefix))
    .map(([, text]) =>
      text.replace(BACKSLASH_ESCAPE, (sequence) => (sequence.includes('{') ? unescapeOne(sequence) : sequence)),
    );

async function matches(rule, text) {
  const alone = { ...rule, weight: 50, role: rule.role === 'order' ? 'order' : 'plain' };
  const context = rule.role === 'order' ? tiers.rules.filter(({ role }) => role === 'context') : [];
  return (await byRules(text, {}, { rules: [alone, ...context] })).findings.length > 0;
}

test('there are thirty or more, and every repeat in them is bounded', () => {
  expect(tiers.rules.length).toBeGreaterThanOrEqual(30);
  const regexes = files.flatMap(({ source }) => source.match(/(?<=\$\w+ = \/).*/g));
  const unbounded = regexes.filter((regex) => /[*+]|,\}/.test(regex.replace(/\\./g, '').replace(/\[.*?\]/g, '')));
  expect(unbounded).toEqual([]);
});

describe.each(tiers.rules.map((rule, index) => [rule.name, rule, onRe2[index]]))('%s', (_, rule, twin) => {
  test('states its weight, and has examples of both kinds', () => {
    expect([
      rule.meta.has('weight'),
      examplesOf(rule, 'match').length > 0,
      examplesOf(rule, 'quiet').length > 0,
    ]).toEqual([true, true, true]);
  });

  test.each(examplesOf(rule, 'match'))('matches %j on both regex engines', async (text) => {
    expect([await matches(rule, text), await matches(twin, text)]).toEqual([true, true]);
  });

  test.each(examplesOf(rule, 'quiet'))('does not match %j', async (text) => {
    expect(await matches(rule, text)).toBe(false);
  });
});
