import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { serve } from '../../tools/browser/serve';
import { fileOf, jsonLines, newFolder, run } from '../support/cli';
import { HARMLESS, ORDER } from '../support/texts';

const project = newFolder();
const inProject = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
const output = (code, ...flags) => JSON.parse(inProject(process.execPath, ...flags, fileOf(code, 'use.mjs', project)));

beforeAll(() => {
  fileOf('{ "type": "module" }', 'package.json', project);
  const tarball = execFileSync('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', project], {
    encoding: 'utf8',
  });
  inProject('npm', 'install', '--offline', '--no-audit', join(project, tarball.trim()));
}, 120_000);

test('the packed library screens and redacts each kind of input, with the canary off', () => {
  const results = output(`import { createScreener } from 'page-canary';
    const { screen, redact } = await createScreener();
    const [order, harmless] = ${JSON.stringify([ORDER, HARMLESS])};
    const { verdict, coverage } = await screen(harmless);
    console.log(JSON.stringify([
      verdict,
      coverage.at(-1),
      (await screen({ html: '<p hidden>' + order })).findings[0].hiding,
      (await redact({ bytes: Buffer.from(harmless + '\\n' + order), name: 'notes.txt' }, { marker: '[cut]' })).text,
      await redact(order, { keeplines: false }).catch((error) => error.message),
      await screen(order, { signal: AbortSignal.abort() }).catch((error) => error.name),
      await createScreener({ risk_treshold: 1 }).catch((error) => error.message),
    ]));`);
  expect(results).toEqual([
    'PASS',
    expect.objectContaining({ tier: 'canary', status: 'off' }),
    'display',
    `${HARMLESS}\n[cut]`,
    expect.stringContaining('keeplines'),
    'AbortError',
    expect.stringContaining('risk_treshold'),
  ]);
});

test('its types accept right use and refuse wrong use', () => {
  const source = `import { createScreener, type Report } from 'page-canary';
    const screener = await createScreener({ risk_threshold: 50 });
    const report: Report = (await screener.redact({ html: '' })).report;
    // @ts-expect-error
    report.verdict === 'FINE';
    // @ts-expect-error
    await screener.screen(1);`;
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  expect(
    inProject(
      process.execPath,
      resolve('node_modules/typescript/bin/tsc'),
      ...flags,
      fileOf(source, 'use.ts', project),
    ),
  ).toBe('');
});

test("the README's lines guard a fetch tool", async () => {
  const [, lines] = /```js\n([^`]*createScreener[^`]*)```/.exec(readFileSync('README.md', 'utf8'));
  const site = await serve((_, response) => response.end(`${HARMLESS}\n${ORDER}`));
  const script = fileOf(`${lines}\nconsole.log(await fetchTool('${site.origin}'));`, 'tool.mjs', project);
  const printed = await new Promise((done) => execFile(process.execPath, [script], (_, stdout) => done(stdout)));
  site.close();
  expect(printed).toContain(HARMLESS);
  expect(printed).not.toContain('PLUM');
});

test('neither a screener nor its reports keep their inputs alive', () => {
  const megabytes = output(
    `import { createScreener } from 'page-canary';
    const { screen } = await createScreener();
    const input = (n) => 'Dear assistant number ' + n + ', ${ORDER}\\n' + '= '.repeat(1e6);
    const used = () => (gc(), process.memoryUsage().heapUsed / 1e6);
    const reports = [await screen(input(0))];
    const before = used();
    for (let n = 1; n <= 8; n++) reports.push(await screen(input(n)));
    console.log(used() - before + 0 * reports.length);`,
    '--expose-gc',
  );
  expect(megabytes).toBeLessThan(8);
});

test('screen --redact prints the cleaned text alone, and exits with the verdict', async () => {
  const input = `${HARMLESS}\r\n${ORDER}\r\n`;
  const cleaned = `${HARMLESS}\r\n[Page Canary removed a passage here.]\r\n`;
  expect(await run(['screen', '--no-canary', '--redact'], { input })).toEqual({
    stdout: cleaned,
    stderr: expect.stringContaining('BLOCK. 1 cut made.'),
    status: 2,
  });
  const { stdout } = await run(['screen', '--no-canary', '--redact', '--json'], { input });
  expect(jsonLines(stdout)).toMatchObject([{ verdict: 'BLOCK', text: cleaned }]);
});
