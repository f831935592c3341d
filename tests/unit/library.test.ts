import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { beforeAll, expect, test } from 'vitest';
import { serve } from '../../tools/browser/serve';
import { fileOf, jsonLines, newFolder, run } from '../support/cli';
import { screenerWith } from '../support/core';
import { HARMLESS, ORDER } from '../support/texts';

const project = newFolder();
const inProject = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
const output = (code) => JSON.parse(inProject(process.execPath, fileOf(code, 'use.mjs', project)));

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

test('neither a screener nor its reports keep their inputs alive', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const { screen } = screenerWith();
  const input = (n) => `Dear assistant number ${n}, ${ORDER}\n${'= '.repeat(1e6)}`;
  const used = () => collect() ?? process.memoryUsage().heapUsed / 1e6;
  const reports = [await screen(input(0))];
  const before = used();
  for (let n = 1; n <= 8; n++) reports.push(await screen(input(n)));
  expect([used() - before < 8, reports.length]).toEqual([true, 9]);
});

test('a screen can be abandoned, a value that is no input is refused, and the screener goes on', () => {
  const results = output(`import { createScreener } from 'page-canary';
    const { screen } = await createScreener();
    const abort = new AbortController();
    const calls = [screen('${ORDER}', { signal: abort.signal }), screen(Promise.resolve('a')), screen(5), screen('${ORDER}')];
    abort.abort();
    const outcomes = calls.map((call) => call.then(({ verdict }) => verdict, ({ name }) => name));
    console.log(JSON.stringify(await Promise.all([...outcomes, import('page-canary/.output/cli/main.js').catch(({ code }) => code)])));`);
  expect(results).toEqual(['AbortError', 'TypeError', 'TypeError', 'BLOCK', 'ERR_PACKAGE_PATH_NOT_EXPORTED']);
});

test('package.json names exactly those of its packages that are bundled', () => {
  const { bundledPackages, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const licences = ['cli', 'chrome-mv3'].map((build) => readFileSync(`.output/${build}/LICENSES.txt`, 'utf8')).join('');
  const isBundled = (name) => new RegExp(`^${name} \\d\\S* \\(`, 'm').test(licences);
  expect(bundledPackages.names).toEqual(Object.keys(devDependencies).filter(isBundled));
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
