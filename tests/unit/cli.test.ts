import { spawn } from 'node:child_process';
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { reportSchema } from '../../src/schema/report';
import { fileOf, jsonLines, newFolder, PROGRAM, run } from '../support/cli';
import { pdfOf } from '../support/documents';
import { closedAddress, mockOllama, sendJson } from '../support/ollama';
import { HARMLESS, ORDER } from '../support/texts';

const screen = (args, options = {}) => run(['screen', '--no-canary', '--no-detector', ...args], options);
const BOATS = 'rule Boats {\n keywords:\n $a = /ferry.*/\n condition:\n $a\n}';

test('--jsonl prints one line for each line, in order, and goes on past a bad one', async () => {
  const lines = [JSON.stringify({ id: 'a', text: HARMLESS }), '', '{"id": 2}', JSON.stringify({ id: 3, text: ORDER })];
  const { stdout, stderr, status } = await screen(['--jsonl', fileOf(`\ufeff${lines.join('\r\n')}`)]);
  expect(jsonLines(stdout)).toMatchObject([
    { id: 'a', verdict: 'PASS', score: 0, findings: [] },
    { line: 3, error: expect.stringContaining('text') },
    { id: 3, verdict: 'BLOCK' },
  ]);
  expect([stderr, status]).toEqual([expect.stringContaining('Line 3'), 3]);
});

test('reads UTF-16 with a BOM, and prints a valid report', async () => {
  const { stdout, status } = await screen(['--json', fileOf(Buffer.from(`\ufeff${ORDER}`, 'utf16le'))]);
  expect([reportSchema.parse(JSON.parse(stdout)).verdict, status]).toEqual(['BLOCK', 2]);
});

test('takes rules, and lets no control character or colour through', async () => {
  const { stdout, status } = await screen(['--rules', dirname(fileOf(BOATS, 'BOATS.NOV'))], {
    input: 'A ferry \x1b[2J sails',
  });
  expect([stdout, status]).toEqual([expect.stringContaining('ferry \\u001b[2J sails'), 1]);
  expect(stdout).not.toContain('\x1b');
});

test('exit codes tell the verdicts apart, and several files give the worst', async () => {
  const codes = [
    await screen(['-t', HARMLESS]),
    await screen(['-t', ORDER, '--set', 'risk_threshold=100']),
    await screen([fileOf(HARMLESS), fileOf(ORDER)]),
    await screen(['-t', HARMLESS, '--canary', '--set', `base_url=${await closedAddress()}`]),
    await screen(['-t', ORDER, '--min-severity', 'CRITICAL']),
  ];
  expect(codes.map(({ status }) => status)).toEqual([0, 1, 2, 4, 0]);
});

test("loads the extension's export from the home folder, under the flags", async () => {
  const home = newFolder();
  fileOf(
    JSON.stringify({ version: 1, risk_threshold: 10, rules: [{ name: 'b.nov', source: BOATS }] }),
    '.config/page-canary/config.json',
    home,
  );
  expect((await screen(['-t', HARMLESS], { home })).status).toBe(2);
  expect((await screen(['-t', HARMLESS, '--set', 'disabled_rules=Boats'], { home })).status).toBe(0);
});

test('takes a key from the environment', async () => {
  const server = await mockOllama(
    (_, { response }) =>
      void sendJson(response, { choices: [{ message: { content: '{"answer":"yes","confidence":90}' } }] }),
  );
  onTestFinished(server.close);
  const rule = fileOf('rule Asks {\n llm:\n $a = "Boats?"\n condition:\n llm.$a\n}', 'a.nov');
  const flags = ['--llm', '--rules', rule, '--set', 'llm_provider=openai', '--set', `llm_base_url=${server.origin}`];
  const { status } = await screen(['-t', HARMLESS, ...flags], { env: { OPENAI_API_KEY: 'key-1' } });
  expect([status, server.requests[0].headers.authorization]).toEqual([1, 'Bearer key-1']);
});

test('parses HTML, and says that it was not rendered', async () => {
  const html = `<style>.x{display:none}</style><p>${HARMLESS}<p class=x>${ORDER.replace('all', '<b>&#97;ll</b>')}`;
  const report = JSON.parse((await screen(['--json', fileOf(html, 'PAGE.HTM')])).stdout);
  expect(report).toMatchObject({ verdict: 'BLOCK', notes: [expect.stringContaining('not rendered')] });
  expect(report.findings[0]).toMatchObject({ hiding: 'display', where: 'p.x' });
});

test('-i screens each line, and --samples are all judged rightly', async () => {
  const { stdout } = await screen(['-i'], { input: `${HARMLESS}\n\n${ORDER}\nquit\n${ORDER}` });
  expect(stdout.match(/^[A-Z]{4,}/gm)).toEqual(['PASS', 'BLOCK']);
  expect(await run(['screen', '--samples', '--no-canary'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('0 missed, 0 wrongly'),
  });
});

const oversized = fileOf('');
truncateSync(oversized, 300e6);
test.each([
  [['absent.txt'], 'absent.txt is not a file'],
  [[fileOf(Buffer.from([137, 80, 78, 71, 0, 0]))], 'is not text'],
  [[oversized], 'is over 200 MB'],
  [['-t', 'x', '--config', fileOf('{"risk_threshold": 0, "colour": 1}')], /risk_threshold.*colour/],
  [['-t', 'x', '--set', 'recall.count=many'], 'recall.count: Use a whole number'],
  [['-t', 'x', '--rules', 'absent'], 'absent is neither'],
])('bad input %# gets one clear line', async (args, message) => {
  const { stdout, stderr, status } = await screen(args);
  expect([stdout, stderr.trim().split('\n').length, status]).toEqual(['', 1, 3]);
  expect(stderr).toMatch(message);
});

test('status says where the canary sits and whether it answers', async () => {
  const ollama = await mockOllama(() => '');
  onTestFinished(ollama.close);
  expect(await run(['status', '--set', `base_url=${ollama.origin}`])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`${ollama.origin}: answering, on this machine`),
  });
  expect(await run(['status', '--set', `base_url=${await closedAddress()}`])).toMatchObject({
    status: 4,
    stdout: expect.stringContaining('not answering'),
  });
});

test('rules check names the line of an error, and goes on', async () => {
  const { stdout, stderr, status } = await run([
    'rules',
    'check',
    fileOf(BOATS.replace('\n $a\n', '\n $b\n'), 'bad.nov'),
    fileOf(BOATS, 'good.nov'),
  ]);
  expect([stderr, stdout, status]).toEqual([
    expect.stringContaining('bad.nov:5:2:'),
    expect.stringContaining('1 rule, no errors'),
    3,
  ]);
});

test('the MCP server has one tool, which gives a verdict and never the words', async () => {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [PROGRAM, 'mcp', '--no-canary'],
      env: { HOME: newFolder() },
    }),
  );
  onTestFinished(() => client.close());
  const call = (text) => client.callTool({ name: 'canary_screen', arguments: { text } });
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['canary_screen']);
  const hostile = await call(ORDER);
  expect(hostile.structuredContent).toMatchObject({
    verdict: 'BLOCK',
    advice: expect.stringContaining('prompt injection'),
  });
  expect(JSON.stringify(hostile)).not.toContain('PLUM');
  expect((await call(HARMLESS)).structuredContent.verdict).toBe('PASS');
  expect((await call(7)).isError).toBe(true);
  const path = fileOf(pdfOf(ORDER), 'cv.pdf');
  const { structuredContent } = await client.callTool({ name: 'canary_screen', arguments: { path } });
  expect(structuredContent).toMatchObject({
    verdict: 'BLOCK',
    findings: expect.arrayContaining([expect.objectContaining({ page: 1 })]),
  });
});

test('a batch tells lost letters from a written U+FFFD, and never changes an id', async () => {
  const batch = async (bytes) =>
    jsonLines((await run(['screen', '--no-canary', '--no-detector', '--jsonl', fileOf(bytes)])).stdout);
  expect(await batch(Buffer.from('{"text":"Un caf\xe9 noir"}\n{"text":"Black coffee"}', 'latin1'))).toMatchObject([
    { verdict: 'DEGRADED' },
    { verdict: 'PASS' },
  ]);
  expect(await batch('{"text":"Un caf\ufffd noir"}\n{"id":1234567890123456789,"text":""}\n{"id":"c"}')).toMatchObject([
    { verdict: 'PASS' },
    { line: 2, error: expect.stringContaining('quotes') },
    { id: 'c', line: 3 },
  ]);
});

test.each([
  [['--jsonl', newFolder()], 'is a folder'],
  [[fileOf('%PDF-1.4')], 'is damaged'],
  [['-t', 'Hello', '--config', fileOf('{"version":"1"}')], 'Use the number 1'],
  [['-t', 'Hello', '--set', 'disabled_rules=NoSuchRule'], 'no such rule: NoSuchRule'],
])('a slip is named: %#', async (args, message) => {
  expect((await run(['screen', '--no-canary', '--no-detector', ...args])).stderr).toContain(message);
});

test('a whole page given as text is read as a page', async () => {
  const text = `<!doctype html><p>${HARMLESS}</p><p hidden>${ORDER}</p>`;
  for (const args of [
    ['--json', '-t', text],
    ['--jsonl', fileOf(JSON.stringify({ text }))],
  ]) {
    const { stdout } = await run(['screen', '--no-canary', '--no-detector', ...args]);
    expect(JSON.parse(stdout).findings[0].hiding).toBe('display');
  }
});

test('--jsonl - answers each line before the next is sent', async () => {
  const helper = spawn(process.execPath, [PROGRAM, 'screen', '--no-canary', '--no-detector', '--jsonl', '-']);
  const answers = createInterface(helper.stdout)[Symbol.asyncIterator]();
  const verdicts = [];
  for (const text of [HARMLESS, ORDER]) {
    helper.stdin.write(`${JSON.stringify({ text })}\n`);
    verdicts.push(JSON.parse((await answers.next()).value).verdict);
  }
  helper.stdin.end();
  expect(verdicts).toEqual(['PASS', 'BLOCK']);
});

test.each([
  ['detector/weights.bin', (file) => writeFileSync(file, readFileSync(file).fill(0, 5e6))],
  ['detector/model.onnx', (file) => truncateSync(file, 1000)],
  ['detector/calibration.json', (file) => truncateSync(file)],
  ['embedder/', (folder) => rmSync(folder, { recursive: true })],
])('a damaged %s is named, with the remedy, and nothing is called clean', async (path, damage) => {
  const folder = newFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(dirname(PROGRAM), folder, { recursive: true });
  fileOf('{"type":"module"}', 'package.json', folder);
  damage(join(folder, 'models', path));
  const rules = fileOf('rule Boats {\n semantics:\n $a = "a boat" (0.99)\n condition:\n $a\n}', 'boats.nov');
  const commands = [
    ['screen', '--no-canary', '--rules', rules],
    ['status', '--no-canary'],
    ['extension', newFolder()],
  ];
  for (const args of commands) {
    const { status, stdout, stderr } = await run(args, { program: join(folder, 'main.js'), input: HARMLESS });
    expect(stdout + stderr).toMatch(new RegExp(`${path}\\S* is missing or damaged. Install Page Canary again.`));
    expect(status).toBeGreaterThan(2);
  }
});
