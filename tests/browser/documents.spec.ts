import { pathToFileURL } from 'node:url';
import { accessibilityViolations, expect, test } from '../support/browser';
import { fileOf } from '../support/cli';
import { docxWith, paragraph, pdfOf, pdfWith, run, shown } from '../support/documents';
import { HARMLESS, ORDER } from '../support/texts';

const AS_PDF = { 'content-type': 'application/pdf' };
const HOSTILE = pdfWith({ content: shown(HARMLESS) + shown(ORDER, { y: 560, state: '1 g' }), pages: 2 });

test('a PDF in a tab gets a verdict, a picture of the place, its hidden text and a clean copy', async ({ canary }) => {
  await (await canary.open(pdfOf(HARMLESS), AS_PDF)).shows('PASS');
  const tab = await canary.open(HOSTILE, AS_PDF);
  await tab.shows('BLOCK');
  const popup = await tab.popup();
  await expect(popup.getByRole('img', { name: 'Its place on page 2' })).toBeVisible();
  await expect(popup.getByText('No shield.')).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);
  await popup.getByRole('button', { name: 'Copy the clean text' }).click();
  await expect(popup.getByText('Left out 1 hidden passage')).toBeVisible();
  await popup.getByRole('button', { name: 'Hidden text' }).click();
  await expect(popup.getByRole('list', { name: 'Hidden text' })).toContainText('PLUM');
  expect(await canary.clipboard()).toBe(HARMLESS);
});

test('a local PDF, and one in a frame, are read too', async ({ canary }) => {
  await (await canary.visit(pathToFileURL(fileOf(HOSTILE, 'cv.pdf')).href)).shows('BLOCK');
  await (await canary.open(`<p>${HARMLESS}</p><iframe src="${canary.host(HOSTILE, AS_PDF)}"></iframe>`)).shows('BLOCK');
  const embedded = `<p>${HARMLESS}</p><embed type="application/pdf" src="${canary.host(pdfOf(HARMLESS), AS_PDF)}">`;
  await (await canary.open(embedded)).shows('DEGRADED[^]*PDF');
});

test('a form is never sent twice, and a PDF that cannot be had again says so', async ({ canary }) => {
  const methods = [];
  const once = canary.host((response, { method }) => {
    const isFirst = methods.push(method) === 1;
    response.writeHead(200, { 'cache-control': 'no-store', ...(isFirst && AS_PDF) }).end(isFirst ? HOSTILE : HARMLESS);
  });
  const tab = await canary.open(`<form method="post" action="${once}"><button>Send</button></form>`);
  await tab.page.getByRole('button').click();
  await tab.shows('Not screened: this PDF answered a form');
  expect(methods.splice(0)).toEqual(['POST']);
  await (await canary.visit(once)).shows('Not screened: this PDF could not be fetched');
});

test('the popup screens files that are chosen or dropped', async ({ canary }) => {
  const popup = await (await canary.open(HARMLESS)).popup();
  const word = docxWith(paragraph(run(HARMLESS)) + paragraph(run(ORDER, '<w:vanish/>')));
  const dataTransfer = await popup.evaluateHandle(
    (bytes) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], 'cv.docx'));
      return data;
    },
    [...word],
  );
  await popup.getByRole('button', { name: 'File' }).waitFor();
  await expect(async () => {
    await popup.dispatchEvent('body', 'drop', { dataTransfer });
    await expect(popup.getByRole('region', { name: 'cv.docx' })).toContainText('not displayed', { timeout: 2000 });
  }).toPass();
  await popup.getByLabel('Choose files').setInputFiles([fileOf(HOSTILE, 'a.pdf'), fileOf('{\\rtf1}', 'b.rtf')]);
  await expect(popup.getByRole('region', { name: 'b.rtf' })).toContainText('is an RTF file');
  await expect(popup.getByRole('img', { name: 'Its place on page 2' })).toBeVisible();
  expect(await accessibilityViolations(popup)).toEqual([]);
  const filePage = await canary.page('file');
  await filePage
    .getByLabel('Choose files')
    .setInputFiles([fileOf('', 'c.txt'), 'tests/fixtures/libreoffice/ferry.pptx']);
  await expect(filePage.getByRole('region', { name: 'c.txt' })).toContainText('c.txt is empty');
  await expect(filePage.getByRole('region', { name: 'ferry.pptx' })).toContainText('under “Ferry times”');
  await popup.bringToFront();
  await popup.getByRole('button', { name: 'Copy its text without' }).click();
  await expect(popup.getByText('Copied.')).toBeVisible();
  expect(await canary.clipboard()).toBe(HARMLESS);
});
