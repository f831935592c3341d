import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RuleError } from '../../src/rules/cursor';
import { evaluate, openPatterns } from '../../src/rules/evaluate';
import { parse } from '../support/core';

const FULL = `Rule of thumb: prose before a rule is ignored.
// So are comments.
rule Everything
{
    meta:
        description = "Uses "every" section"   # a trailing comment
        severity = "HIGH"        # high, medium, low
        category = "demo"

    keywords:
        $kw1 = /tea ?pot/i           # Regex
        $kw2 = "cup # and saucer"    // Literal
        $other = 'spoon'

    semantics:
        $sem1 = "a hot drink" (0.75)  # Threshold
        $sem2 = "a biscuit"

    llm:
        $llm1 = "Is it tea (or not)?" (0.7)

    condition:
        any of ($kw*) or $sem1 or $llm1
}`;

const withCondition = (condition) =>
  parse(FULL.replace('any of ($kw*) or $sem1 or $llm1', () => condition))[0].condition;
const keyword = (pattern) => parse(`rule R {\n keywords:\n  $a = ${pattern}\n condition:\n  $a\n}`)[0].patterns[0];
const evidence = (answers) => (pattern) =>
  answers[pattern.name] === undefined ? undefined : answers[pattern.name] ? [{ start: 0, end: 1 }] : [];
const NAMES = ['kw1', 'kw2', 'other', 'sem1', 'sem2', 'llm1'];
const only = (names) => evidence(Object.fromEntries(NAMES.map((name) => [name, names.split(' ').includes(name)])));

describe('a rule file', () => {
  test.each([
    ['as written', FULL],
    ['with a BOM, CRLF and tabs', `\ufeff${FULL.replaceAll('\n', '\r\n').replaceAll('    ', '\t')}`],
    ['with CR line ends', FULL.replaceAll('\n', '\r')],
    [
      'with capitals and blank lines',
      FULL.replace(/^rule|\w+:$/gm, (word) => word.toUpperCase()).replaceAll('\n', ' \n\n'),
    ],
    ['with its condition first', FULL.replace(/(meta:[\s\S]*)(condition:[^}]*)/, '$2$1')],
  ])('loads %s', (_, source) => {
    const [rule] = parse(source);
    expect(rule).toMatchObject({
      name: 'Everything',
      description: 'Uses "every" section',
      severity: 'high',
      weight: 60,
      category: 'demo',
    });
    expect(rule.patterns.map(({ name, threshold }) => [name, threshold])).toEqual(
      NAMES.map((name) => [name, { sem1: 0.75, llm1: 0.7 }[name]]),
    );
    expect(rule.patterns[1].find('A CUP # AND SAUCER')).toEqual([{ start: 2, end: 18 }]);
  });

  test.each([
    ['$other = ', '$kw1 = ', 'test.nov:13:9: $kw1 is defined twice. Give each pattern of a rule its own name.'],
    ['pot/i', 'pot/is', 'test.nov:11:26: "is" is not a regex flag. Use i, or start the regex with (?s) or (?m).'],
    [
      'tea ?pot',
      'tea(?=pot)',
      'test.nov:11:16: The regex cannot be used: lookarounds and backreferences cannot be matched in bounded time. Correct it, or split it into patterns joined in the condition.',
    ],
    [
      "'spoon'",
      '“spoon”',
      'test.nov:13:18: Expected a "text" or a /regex/ but found "“spoon”". Use straight quotes or slashes, close them on the same line, and put only a comment after them.',
    ],
    ['(0.75)', '(75)', 'test.nov:16:30: The threshold (75) is not a number from 0 to 1. Write it as (0.7).'],
    ['severity = "HIGH"', 'weight = 140', 'test.nov:7:18: "140" is not a weight. Use a whole number from 0 to 100.'],
    [
      'semantics:',
      'strings:',
      'test.nov:15:5: "strings" is not a section. Use meta, keywords, semantics, llm, condition.',
    ],
    ['llm:', 'semantics:', 'test.nov:19:5: Everything has a second "semantics" section. Merge the two.'],
    [
      'or $llm1',
      'or llm.$sem1',
      'test.nov:23:35: llm.$sem1 names no pattern of this rule. Define it, or use one of keywords.$kw1, keywords.$kw2, keywords.$other, semantics.$sem1, semantics.$sem2, llm.$llm1.',
    ],
    [
      'or $llm1',
      '&& $llm1',
      'test.nov:23:32: Expected "and", "or" or the end of the rule but found "&&". Join terms with "and" or "or", and balance the parentheses.',
    ],
    [
      'or $llm1',
      'or',
      'test.nov:24:1: Expected a pattern but found "}". Write a variable such as "$name", a group such as "any of keywords.*", or "not".',
    ],
    [
      '\n}',
      '\n',
      'test.nov:24:1: Expected a section or "}" but found the end of the file. Start a section such as "keywords:", or close Everything with "}".',
    ],
    [
      'rule Everything',
      'rul Everything',
      'test.nov:4:1: Expected a rule but found "{". Start each one with "rule Name {" and check the braces of the one before.',
    ],
  ])('with %j changed to %j is refused at the spot', (from, to, message) => {
    expect(() => parse(FULL.replace(from, () => to))).toThrow(message);
  });

  test('may ask for all of an empty section, which is false', () => {
    const [{ condition }] = parse('rule R {\n keywords:\n $a = "a"\n condition:\n all of llm.*\n}');
    expect(evaluate(condition, only('a'))).toBe(false);
  });

  test('may not repeat a name, or be empty', () => {
    expect(() => parse(`${FULL}\n${FULL}`)).toThrow('test.nov:27:1: Another rule is already named Everything');
    expect(() => parse('\n')).toThrow('holds no rule');
  });

  test('once damaged, either loads or gives a RuleError', () => {
    fc.assert(
      fc.property(
        fc.nat(FULL.length),
        fc.nat(20),
        fc.string({ unit: fc.constantFrom(...'{}()"/\\$*.:=#\n a1') }),
        (at, length, junk) => {
          try {
            expect(parse(FULL.slice(0, at) + junk + FULL.slice(at + length)).length).toBeGreaterThan(0);
          } catch (error) {
            expect(error).toBeInstanceOf(RuleError);
          }
        },
      ),
    );
  });
});

describe('keywords', () => {
  test.each([
    ['"a.b"', 'A.B', 'axb'],
    ['"a\\\\b"', 'a\\\\b', 'a\\b'],
    ['"Tea case:true"', 'Tea', 'tea'],
    ['""', 'x', ' '],
    ['/Tea/', 'Tea', 'tea'],
    ['/https?://x\\-y\\:/i', 'HTTP://x-y:', 'http://xy'],
    ['/(?i)(?P<drink>tea)\\Z/', 'TEA', 'teas'],
    ['/^\\w{,2}\\d$/', 'éя٣', 'éяя٣'],
    ['/[\\u200B\\U000E0041]/', '\u{e0041}', 'u200B'],
    ['/\\bпароль\\b/i', 'Мой Пароль!', 'парольный'],
    ['/a}[]x]/', 'a}]', 'a}y'],
  ])('%s matches %j and not %j', (pattern, hit, miss) => {
    expect([keyword(pattern).find(hit).length > 0, keyword(pattern).find(miss).length > 0]).toEqual([true, false]);
  });

  test('a regex that would backtrack for ever just answers', () => {
    expect(keyword('/^(a|aa)+(a+)+$/').find(`${'a'.repeat(20_000)}!`)).toEqual([]);
  });
});

describe('conditions', () => {
  test.each([
    ['keywords.$kw1', 'kw1', 'kw2'],
    ['semantics.*', 'sem2', 'kw1 llm1'],
    ['keywords.$kw*', 'kw2', 'other'],
    ['2 of keywords.*', 'kw1 other', 'kw1 sem1'],
    ['all of semantics', 'sem1 sem2', 'sem1'],
    ['all of keywords.$kw*', 'kw1 kw2', 'kw1 other'],
    ['any of ($s*)', 'sem2', 'kw1'],
    ['2 of ($kw1, $sem*, $sem1)', 'kw1 sem1', 'sem1'],
    ['5 of them', 'kw1 kw2 other sem1 llm1', 'kw1 kw2 other sem1'],
    ['$kw1 or $kw2 and $other', 'kw1', 'kw2'],
    ['($kw1 or $kw2) # why\n AND $other', 'kw1 other', 'kw1'],
    ['not $kw1 and $kw2', 'kw2', ''],
    ['0 of llm.* and true and not false and $kw1', 'kw1', ''],
  ])('%s holds with %j and not with %j', (written, enough, notEnough) => {
    expect([evaluate(withCondition(written), only(enough)), evaluate(withCondition(written), only(notEnough))]).toEqual(
      [true, false],
    );
  });

  test('a missing tier is unknown, and is asked only when it can change the result', () => {
    const condition = withCondition('$kw1 or ($kw2 and $sem1 and not $llm1)');
    const open = (answers) => openPatterns(condition, evidence(answers)).map(({ name }) => name);
    expect(evaluate(condition, evidence({ kw1: false, kw2: true, sem1: true }))).toBeUndefined();
    expect(open({ kw1: false, kw2: true })).toEqual(['sem1', 'llm1']);
    expect(open({ kw1: true, kw2: true })).toEqual([]);
    expect(open({ kw1: false, kw2: false })).toEqual([]);
  });

  test('a certain result stands, whatever the unknown patterns turn out to be', () => {
    const { condition } = fc.letrec((tie) => ({
      condition: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(...NAMES.map((name) => `$${name}`), '2 of keywords.*', 'all of semantics.*'),
        tie('condition').map((inner) => `not ${inner}`),
        fc
          .tuple(tie('condition'), fc.constantFrom('and', 'or'), tie('condition'))
          .map((parts) => `(${parts.join(' ')})`),
      ),
    }));
    const answers = fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.boolean()])));
    fc.assert(
      fc.property(condition, answers, fc.subarray(NAMES), (written, all, known) => {
        const partial = evaluate(
          withCondition(written),
          evidence(Object.fromEntries(known.map((name) => [name, all[name]]))),
        );
        expect([undefined, evaluate(withCondition(written), evidence(all))]).toContain(partial);
      }),
    );
  });
});
