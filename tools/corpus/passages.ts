import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { buildSync } from 'esbuild';
import { type Passage, passageSchema } from '../../src/schema/source';
import { findChromium } from '../browser/find-browser';
import { LOOPBACK_ONLY, QUIET_FLAGS } from '../browser/launch';
import { pageNames, readPage, servePages } from './corpus';

const CACHE = join(import.meta.dirname, '../../.cache/passages');

export function corpusPassages(corpus: string): Promise<Map<string, Passage[]>> {
  return renderedPassages(new Map(pageNames(corpus).map((name) => [name, readPage(corpus, name)])));
}

/** The passages of each named page, as Chromium renders it. They are cached until the page or the extraction changes. */
export async function renderedPassages(pages: ReadonlyMap<string, string>): Promise<Map<string, Passage[]>> {
  const script = scriptFor('extract');
  const cacheOf = (html: string): string => join(CACHE, createHash('sha256').update(script).update(html).digest('hex'));
  mkdirSync(CACHE, { recursive: true });
  const missing = [...pages.values()].filter((html) => !existsSync(cacheOf(html)));
  if (missing.length > 0) await inEachPage(missing, 'extract', (html, json) => writeFileSync(cacheOf(html), json));
  const load = (html: string): Passage[] =>
    passageSchema.array().parse(JSON.parse(readFileSync(cacheOf(html), 'utf8')));
  return new Map([...pages].map(([name, html]) => [name, load(html)]));
}

type InPage = 'extract' | 'copy';

function scriptFor(name: InPage): string {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, name === 'copy' ? 'in-page-copy.ts' : 'in-page.ts')],
    bundle: true,
    write: false,
    minify: true,
    globalName: 'inPage',
  });
  return `(() => { ${outputFiles[0]?.text}; return JSON.stringify(inPage.${name}()); })()`;
}

/** Renders each page, and gives `use` what the named function returns there. */
export async function inEachPage(
  pages: string[],
  name: InPage,
  use: (html: string, json: string) => void,
): Promise<void> {
  console.error(`Rendering ${pages.length} pages.`);
  const script = scriptFor(name);
  const server = await servePages((path) => pages[Number(path)]);
  const browser = await chromium.launch({ executablePath: findChromium(), args: [...QUIET_FLAGS, LOOPBACK_ONLY] });
  try {
    const page = await browser.newPage();
    for (const [index, html] of pages.entries()) {
      await page.goto(`${server.origin}/${index}`, { waitUntil: 'domcontentloaded' });
      use(html, await page.evaluate<string>(script));
    }
  } finally {
    await browser.close();
    server.close();
  }
}
