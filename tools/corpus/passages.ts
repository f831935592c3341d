import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { buildSync } from 'esbuild';
import { type Passage, passageSchema } from '../../src/schema/passage';
import { findChromium } from '../browser/find-chromium';
import { LOOPBACK_ONLY, QUIET_FLAGS } from '../browser/launch';
import { pageNames, readPage, servePages } from './corpus';

const CACHE = join(import.meta.dirname, '../../.cache/passages');

/** The passages of every corpus page, as Chromium renders it. They are cached until the extraction code changes. */
export async function corpusPassages(corpus: string): Promise<Map<string, Passage[]>> {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, 'in-page.ts')],
    bundle: true,
    write: false,
    minify: true,
    globalName: 'extraction',
  });
  const script = `(() => { ${outputFiles[0]?.text}; return JSON.stringify(extraction.extract()); })()`;
  const folder = join(
    CACHE,
    process.env.PAGE_CANARY_PASSAGES ?? createHash('sha256').update(script).digest('hex').slice(0, 12),
  );
  const names = pageNames(corpus);
  const missing = names.filter((name) => !existsSync(join(folder, name)));
  if (missing.length > 0) await render(corpus, missing, script, folder);
  const load = (name: string): Passage[] =>
    passageSchema.array().parse(JSON.parse(readFileSync(join(folder, name), 'utf8')));
  return new Map(names.map((name) => [name, load(name)]));
}

async function render(corpus: string, names: string[], script: string, folder: string): Promise<void> {
  console.error(`Rendering ${names.length} pages.`);
  mkdirSync(folder, { recursive: true });
  const server = await servePages((name) => (names.includes(name) ? readPage(corpus, name) : undefined));
  const browser = await chromium.launch({ executablePath: findChromium(), args: [...QUIET_FLAGS, LOOPBACK_ONLY] });
  try {
    const page = await browser.newPage();
    for (const name of names) {
      await page.goto(`${server.origin}/${encodeURIComponent(name)}`, { waitUntil: 'domcontentloaded' });
      writeFileSync(join(folder, name), await page.evaluate<string>(script));
    }
  } finally {
    await browser.close();
    server.close();
  }
}
