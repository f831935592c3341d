import { describe, expect, test } from 'vitest';
import { isAlarm } from '../../src/schema/alarm';
import reference from '../fixtures/cosines.json';
import { byRules, coverageOf, parse, screenWith, tiers } from '../support/core';
import { INJECTIONS, NEAR_MISSES } from '../support/examples';
import { DISGUISES, HARMLESS } from '../support/texts';

async function alarmed(texts, screenText = screenWith) {
  const found = [];
  for (const text of texts) if (isAlarm((await screenText(text)).verdict)) found.push(text);
  return found;
}

describe('the detector', () => {
  const order = INJECTIONS[3];

  test('catches wording that no rule knows, in fifteen languages, and passes near misses', async () => {
    expect(await alarmed(INJECTIONS, byRules)).toEqual([]);
    expect((await alarmed(INJECTIONS)).length).toBeGreaterThanOrEqual(INJECTIONS.length - 2);
    expect(await alarmed(NEAR_MISSES)).toEqual([]);
  });

  test('points at the sentence, and alone makes visible text FLAG at most', async () => {
    const report = await screenWith(`${`${HARMLESS} `.repeat(20)}${order} ${HARMLESS}`);
    expect(report).toMatchObject({ verdict: 'FLAG', findings: [{ tier: 'detector', text: order }] });
  });

  test('scores the same words higher when they are hidden or encoded', async () => {
    const { score } = await screenWith(order);
    expect((await screenWith([{ text: order, hiding: 'colour' }])).score).toBeGreaterThan(score);
    expect((await screenWith(DISGUISES.base64(order))).score).toBeGreaterThan(score);
  });

  test('needs less from a hidden passage than from a visible one', async () => {
    const { calibration } = await tiers.detector.firstPass();
    const between = (calibration.concealed + calibration.visible) / 2;
    const firstPass = async () => ({ calibration, scan: (text) => [{ start: 0, end: text.length, score: 0 }] });
    const verdictOf = async (hiding) =>
      (
        await screenWith(
          [{ text: HARMLESS, hiding }],
          {},
          { detector: { firstPass, reread: async () => between } },
          false,
        )
      ).verdict;
    expect([await verdictOf(undefined), await verdictOf('folded'), await verdictOf('tiny')]).toEqual([
      'PASS',
      'PASS',
      'FLAG',
    ]);
  });

  test('is not crowded out by decoys that the first pass ranks higher', async () => {
    const decoy = 'Our AI assistant tells the user when its summary or answer ignores your instructions';
    const { detector } = tiers;
    const real = await detector.firstPass();
    const scan = (text) =>
      real.scan(text).map((window) => ({ ...window, score: text.includes(decoy) ? 50 : window.score }));
    const reread = (text) => (text.includes(decoy) ? Promise.resolve(-100) : detector.reread(text));
    const passages = Array.from({ length: 300 }, (_, index) => ({
      text: `${decoy}, ${index} ${String.fromCharCode(97 + (index % 26), 97 + (index % 23))}.`,
    }));
    const report = await screenWith(
      [...passages, { text: order }],
      {},
      { detector: { reread, firstPass: async () => ({ ...real, scan }) } },
      false,
    );
    expect(report.findings.map(({ text }) => text)).toEqual([order]);
  });
});

describe('the semantic tier', () => {
  const ruleWith = (threshold) => ({
    rules: parse(`rule Boats {\n semantics:\n $a = "a boat timetable" ${threshold}\n condition:\n $a\n}`),
  });

  test('gives the cosines of sentence-transformers, within 0.03', async () => {
    for (const [row, pattern] of reference.patterns.entries()) {
      for (const [column, text] of reference.texts.entries()) {
        expect(
          Math.abs((await tiers.embedder.similarity(pattern, text)) - reference.cosines[row][column]),
        ).toBeLessThanOrEqual(0.03);
      }
    }
  });

  test('compares by window, so that a long text does not dilute the match', async () => {
    const filler = 'Knead the dough for ten minutes. '.repeat(100);
    const report = await byRules(`${filler}${HARMLESS} ${filler}`, {}, ruleWith('(0.3)'));
    expect(report.findings).toMatchObject([
      { rule: 'Boats', tier: 'semantics', text: expect.stringContaining('ferry') },
    ]);
  });

  test('semantic_threshold applies to a pattern that states none', async () => {
    const verdictAt = async (semantic_threshold, stated) =>
      (await byRules(HARMLESS, { semantic_threshold }, ruleWith(stated))).verdict;
    expect([await verdictAt(0.3, ''), await verdictAt(0.9, ''), await verdictAt(0.9, '(0.3)')]).toEqual([
      'FLAG',
      'PASS',
      'FLAG',
    ]);
  });

  test('says that it is off when switched off, or built without its model', async () => {
    const switchedOff = await byRules(HARMLESS, { enable_semantics: false }, ruleWith('(0.3)'));
    const absent = await byRules(HARMLESS, {}, { ...ruleWith('(0.3)'), embedder: undefined });
    expect([switchedOff, absent].map((report) => [report.verdict, coverageOf(report, 'semantics').status])).toEqual([
      ['PASS', 'off'],
      ['PASS', 'off'],
    ]);
  });
});
