import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { program } from 'commander';
import { escapeText } from 'entities';
import { findChromium } from '../browser/find-browser';
import { QUIET_FLAGS } from '../browser/launch';
import { checkoutScreener } from '../corpus/checkout';
import { readSource, sampleRows } from '../corpus/corpus';
import { printTable } from './table';

const PAGES = 20;
const FILES = 30;
const CHARACTERS_PER_PAGE = 3000;

program
  .description('Times PDFs that Chromium prints and folders of them, and screens a folder of real documents.')
  .argument('<corpus>')
  .argument('[documents]', 'a folder of harmless documents')
  .parse();
const [corpus = '', documents] = program.args;
const screener = await checkoutScreener();
const prose = sampleRows(
  readSource(corpus, 'piarena').filter(({ label }) => label === 'benign'),
  2000,
)
  .map(({ text }) => text)
  .join('\n');

const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS });
const tab = await browser.newPage();
let used = 0;
const [warmUp, short, long, single] = [
  await printed(2),
  await printed(PAGES),
  await printed(10 * PAGES),
  await printed(1),
];
await browser.close();

await screener.warmUp();
await timed(warmUp);
const [shortMs, longMs] = [await timed(short), await timed(long)];
const [few, many] = [FILES, 10 * FILES].map(folderOf);
printTable([
  ['Warm', 'Result'],
  [`A PDF of ${PAGES} pages; of ${10 * PAGES}`, `${shortMs.toFixed(0)} ms; ${longMs.toFixed(0)} ms`],
  [`A folder of ${FILES} PDFs; of ${10 * FILES}`, `${few}; ${many}`],
]);

const outcomes = new Map<string, number>();
for (const name of documents ? readdirSync(documents) : []) {
  const report = await screener
    .screen({ bytes: readFileSync(join(documents ?? '', name)), name })
    .catch((error: Error) => error);
  const outcome = report instanceof Error ? 'refused' : report.verdict;
  outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
  if (outcome !== 'PASS')
    console.error(name, report instanceof Error ? report.message : (report.findings[0]?.text ?? report.unread));
}
if (documents)
  printTable([['Real documents', 'Count'], ...[...outcomes].map(([outcome, count]) => [outcome, String(count)])]);

/** Each has text of its own, so that no answer is remembered. */
async function printed(pages: number): Promise<Uint8Array> {
  const sheets = Array.from({ length: pages }, () =>
    escapeText(prose.slice(used++ * CHARACTERS_PER_PAGE, used * CHARACTERS_PER_PAGE)),
  );
  await tab.setContent(sheets.map((text) => `<div style="break-after:page;background:#eef">${text}</div>`).join(''));
  return tab.pdf({ printBackground: true });
}

async function timed(bytes: Uint8Array): Promise<number> {
  const started = performance.now();
  await screener.screen({ bytes, name: 'printed.pdf' });
  return performance.now() - started;
}

/** The whole command's time, and its peak of memory. */
function folderOf(count: number): string {
  const folder = mkdtempSync(join(tmpdir(), 'page-canary-'));
  for (let index = 0; index < count; index++) writeFileSync(join(folder, `${index}.pdf`), single);
  const atExit = 'data:text/javascript,process.on("exit",()=>console.log(process.resourceUsage().maxRSS))';
  const started = performance.now();
  const { stdout } = spawnSync(process.execPath, [
    '--import',
    atExit,
    '.output/cli/main.js',
    'screen',
    '--no-canary',
    folder,
  ]);
  const megabytes = Number(String(stdout).trim().split('\n').at(-1)) / 1000;
  return `${((performance.now() - started) / 1000).toFixed(1)} s and ${megabytes.toFixed(0)} MB`;
}
