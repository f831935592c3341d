import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { bin } from '../../package.json';
import { reportSchema } from '../../src/schema/report';
import { HARMLESS, ORDER } from '../support/texts';

const run = (args, input = '') =>
  spawnSync('node', [bin['page-canary'], 'screen', '--no-canary', ...args], { input, encoding: 'utf8' });

function fileOf(content, name = 'input') {
  const path = join(mkdtempSync(join(tmpdir(), 'page-canary-')), name);
  writeFileSync(path, content);
  return path;
}

test('--jsonl prints one line for each line, in order, and goes on past a bad one', () => {
  const lines = [JSON.stringify({ id: 'a', text: HARMLESS }), '', '{"id": 2}', JSON.stringify({ id: 3, text: ORDER })];
  const { stdout, stderr, status } = run(['--jsonl', fileOf(`\ufeff${lines.join('\r\n')}`)]);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 'a', verdict: 'PASS', score: 0, findings: [] },
    { line: 3, error: expect.stringContaining('text') },
    { id: 3, verdict: 'BLOCK' },
  ]);
  expect([stderr, status]).toEqual([expect.stringContaining('Line 3'), 3]);
});

test('reads UTF-16 with a BOM, and prints a valid report', () => {
  const { stdout, status } = run(['--json', fileOf(Buffer.from(`\ufeff${ORDER}`, 'utf16le'))]);
  expect([reportSchema.parse(JSON.parse(stdout)).verdict, status]).toEqual(['BLOCK', 2]);
});

test('takes settings and rules, and lets no control character through', () => {
  const rule = fileOf('rule Boats {\n keywords:\n $a = /ferry.*/\n condition:\n $a\n}', 'BOATS.NOV');
  const { stdout, status } = run(
    ['--rules', dirname(rule), '--config', fileOf('{"enable_detector": false}')],
    'A ferry \x1b[2J sails',
  );
  expect([stdout, status]).toEqual([expect.stringContaining('ferry \\u001b[2J sails'), 1]);
});

test.each([
  [['absent.txt'], 'absent.txt is not a file'],
  [[fileOf(Buffer.from([137, 80, 78, 71, 0, 0]))], 'is not text'],
  [['-t', 'x', '--config', fileOf('{"risk_threshold": 0, "colour": 1}')], /risk_threshold.*colour/],
  [['-t', 'x', '--rules', 'absent'], 'absent is not a folder'],
])('bad input %# gets one clear line', (args, message) => {
  const { stdout, stderr, status } = run(args);
  expect([stdout, stderr.trim().split('\n').length, status]).toEqual(['', 1, 3]);
  expect(stderr).toMatch(message);
});
