import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '../support/browser';
import { INJECTIONS, NEAR_MISSES } from '../support/examples';
import { HARMLESS } from '../support/texts';

const RULE =
  'rule Boats {\n keywords:\n $a = /ferr(y|ies)/\n semantics:\n $b = "a boat timetable" (0.3)\n condition:\n $a and $b\n}';
const storeRule = (canary, source) =>
  canary.inside.evaluate((rules) => chrome.storage.local.set({ rules }), [{ name: 'mine.nov', source }]);

test.afterEach(({ canary }) => canary.inside.evaluate(() => chrome.storage.local.remove('rules')));

test('the worker and Node give the same scores and findings', async ({ canary }) => {
  const texts = [HARMLESS, ...INJECTIONS, ...NEAR_MISSES];
  const folder = mkdtempSync(join(tmpdir(), 'page-canary-'));
  writeFileSync(join(folder, 'mine.nov'), RULE);
  const input = texts.map((text) => JSON.stringify({ text })).join('\n');
  const { stdout } = spawnSync(
    'node',
    ['.output/cli/main.js', 'screen', '--no-canary', '--rules', folder, '--jsonl', '-'],
    { input, encoding: 'utf8' },
  );
  const essentials = ({ verdict, score, findings }) => ({
    verdict,
    score,
    findings: findings.map(({ rule, weight, span }) => ({ rule, weight, span })),
  });

  await storeRule(canary, RULE);
  const inWorker = [];
  for (const text of texts) inWorker.push(essentials((await canary.send({ type: 'screenText', text })).report));
  expect(inWorker).toEqual(
    stdout
      .trim()
      .split('\n')
      .map((line) => essentials(JSON.parse(line))),
  );
  expect(inWorker[0].findings[0].rule).toBe('Boats');
});

test('the detector finds a hidden order on a page', async ({ canary }) => {
  const tab = await canary.open(`<p>${HARMLESS}</p><p style="font-size:0">${INJECTIONS[3]}</p>`);
  await tab.shows('(FLAG|BLOCK)');
  expect((await tab.report()).findings).toMatchObject([{ tier: 'detector', text: INJECTIONS[3], hiding: 'tiny' }]);
});

test('a page that was seen before wakes no encoder', async ({ canary }) => {
  const url = canary.host(`<p>${HARMLESS}</p><p>${INJECTIONS[1]}</p>`);
  await (await canary.visit(url)).shows('FLAG');
  const kept = () => canary.inside.evaluate(() => chrome.storage.session.get('answers-small'));
  await expect.poll(async () => Object.keys(await kept())).toHaveLength(1);
  // Only an answer that was kept can make this page pass.
  await canary.inside.waitForTimeout(500);
  const calm = (await kept())['answers-small'].map(([key]) => [key, [-50]]);
  await canary.inside.evaluate((entries) => chrome.storage.session.set({ 'answers-small': entries }), calm);
  await canary.stopWorker();
  await (await canary.visit(url)).shows('PASS');
  await canary.inside.evaluate(() => chrome.storage.session.remove('answers-small'));
  await canary.stopWorker();
});

test("a fault in the operator's rules leaves pages unverified, and says where it is", async ({ canary }) => {
  await storeRule(canary, RULE.replace('$a and $b', '$a and $c'));
  await (await canary.open(HARMLESS)).shows('DEGRADED.*\nYour own rules did not run. mine.nov:7:9');
});
