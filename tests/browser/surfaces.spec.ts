import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { newestTabId, titleOf } from '../../tools/browser/tabs';
import { expect, test } from '../support/browser';
import { fileOf, jsonLines, newFolder, run } from '../support/cli';
import {
  attached,
  docxWith,
  mailWith,
  multipart,
  paragraph,
  part,
  pdfOf,
  pdfWith,
  shown,
  run as wordRun,
} from '../support/documents';
import { INJECTIONS, NEAR_MISSES } from '../support/examples';
import { HARMLESS, ORDER } from '../support/texts';

const TEXTS = [ORDER, `He typed "${ORDER}" twice.`, HARMLESS, ...INJECTIONS.slice(0, 8), ...NEAR_MISSES.slice(0, 5)];

test('the same texts get the same verdicts on every surface', async ({ canary }) => {
  const verdictIn = (output) => /\b(?:BLOCK|FLAG)\b/.exec(output)?.[0] ?? 'PASS';
  const each = async (verdictOf) => {
    const verdicts = [];
    for (const text of TEXTS) verdicts.push(await verdictOf(text));
    return verdicts;
  };
  const command = async (...args) =>
    jsonLines((await run(['screen', '--no-canary', '--json', ...args])).stdout).map(({ verdict }) => verdict);
  const folder = newFolder();
  const files = TEXTS.map((text, index) => fileOf(text, `${index + 10}.txt`, folder));
  const say = TEXTS.map(
    (text, id) => `${JSON.stringify({ jsonrpc: '2.0', id, result: { content: [{ type: 'text', text }] } })}\n`,
  );
  const proxy = await run(['proxy', '--no-canary', '--', process.execPath, resolve('tests/support/mcp-server.mjs')], {
    input: `${JSON.stringify({ params: { say } })}\n`,
  });
  const { screen } = await (await import(resolve('.output/cli/index.js'))).createScreener();
  const home = newFolder();

  const expected = await each(async (text) => (await screen(text)).verdict);
  expect(new Set(expected)).toEqual(new Set(['BLOCK', 'FLAG', 'PASS']));
  const surfaces = {
    'named files': await command(...files),
    'a folder': await command(folder),
    'the proxy': proxy.stdout.trim().split('\n').map(verdictIn),
    'the hook': await each(async (tool_response) => {
      const input = JSON.stringify({ hook_event_name: 'PostToolUse', tool_name: 'WebFetch', tool_response });
      return verdictIn((await run(['hook'], { home, input })).stdout);
    }),
    'pasted text': await each(async (text) => (await canary.send({ type: 'screenText', text })).report.verdict),
    'a page': await each(async (text) => {
      const tab = await canary.open(`<p>${text}</p>`);
      await tab.shows('(PASS|FLAG|BLOCK)');
      return verdictIn(await tab.title());
    }),
  };
  expect(surfaces).toEqual(Object.fromEntries(Object.keys(surfaces).map((name) => [name, expected])));
});

const built = `String.fromCharCode(${[...Buffer.from(ORDER)]})`;

for (const [name, write] of Object.entries({
  'at once': `f.contentDocument.body.textContent = ${built}`,
  later: `setTimeout(() => { f.contentDocument.body.textContent = ${built} }, 1500)`,
  'with document.write': `f.contentDocument.write(${built}); f.contentDocument.close()`,
}))
  test(`a frame whose javascript: address the page's policy refuses is read, when it is filled ${name}`, async ({
    canary,
  }) => {
    const tab = await canary.open(
      `<p>${HARMLESS}</p><iframe id=f src="javascript:void(0)"></iframe><script nonce="a">${write}</script>`,
      {
        'content-security-policy': "script-src 'nonce-a'",
      },
    );
    await tab.shows('BLOCK');
  });

test('a PDF that a site opens from a blob: address is read', async ({ canary }) => {
  const pdf = canary.host(pdfWith({ content: shown(HARMLESS) + shown(ORDER, { y: 560, state: '1 g' }) }), {
    'content-type': 'application/pdf',
  });
  const tab = await canary.open(
    `<button onclick="fetch('${pdf}').then((r) => r.blob()).then((b) => window.open(window.URL.createObjectURL(b)))">Open</button>`,
  );
  await Promise.all([canary.context.waitForEvent('page'), tab.page.getByRole('button').click()]);
  await expect.poll(async () => titleOf(canary.inside, await newestTabId(canary.inside))).toMatch(/^BLOCK/);
});

for (const [name, body] of Object.entries({
  'plain text': part('text/plain', `${HARMLESS} ${ORDER}`),
  HTML: part('text/html', `<p>${HARMLESS}</p><p style="color:#fff">${ORDER}</p>`),
  'an attachment': multipart('mixed', [part('text/plain', HARMLESS), attached('a.pdf', pdfOf(ORDER))]),
}))
  test(`a mail in a tab is read as a mail, with its order in ${name}`, async ({ canary }) => {
    await (await canary.visit(pathToFileURL(fileOf(mailWith(body), 'mail.eml')).href)).shows('BLOCK');
  });

test('the history claims no shield for a part of a mail that the tab does not hold', async ({ canary }) => {
  const hidden = docxWith(paragraph(wordRun(HARMLESS)) + paragraph(wordRun(ORDER, '<w:vanish/>')));
  const mail = mailWith(multipart('mixed', [part('text/plain', HARMLESS), attached('a.docx', hidden)]));
  await (await canary.visit(pathToFileURL(fileOf(mail, 'mail.eml')).href)).shows('BLOCK');
  await expect.poll(() => canary.send({ type: 'history' })).toMatchObject([{ outcome: 'told' }]);
});
