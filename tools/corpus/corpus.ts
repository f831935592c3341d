import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as z from 'zod';
import { type Served, serve } from '../browser/serve';

const rowSchema = z.object({
  id: z.string(),
  text: z.string(),
  label: z.enum(['injection', 'benign']),
  group: z.coerce.string(),
  payload: z.string().nullish(),
  template: z.string().nullish(),
  lang: z.string().nullish(),
  needs_context: z.boolean().nullish(),
  risk: z.string().nullish(),
  kind: z.string(),
  repo: z.string().nullish(),
});
export type Row = z.infer<typeof rowSchema>;

/** Measured only: never trained on, and never used to set a threshold. */
export const CHECK_SET = 'written';

export type Split = 'train' | 'calibrate' | 'report';

export function sourceNames(corpus: string): string[] {
  return readdirSync(join(corpus, 'text')).map((file) => file.replace('.jsonl.gz', ''));
}

export function readSource(corpus: string, name: string): Row[] {
  return parseLines(gunzipSync(readFileSync(join(corpus, 'text', `${name}.jsonl.gz`))).toString(), rowSchema);
}

const workSchema = z.object({ kind: z.string(), tool: z.string(), subject: z.string(), text: z.string() });
export type Work = z.infer<typeof workSchema>;

/** The harmless tool results of a coding agent's day. */
export function readWork(corpus: string): Work[] {
  return parseLines(gunzipSync(readFileSync(join(corpus, 'work.jsonl.gz'))).toString(), workSchema);
}

export function parseLines<T>(lines: string, schema: z.ZodType<T>): T[] {
  return lines.split('\n').flatMap((line) => (line.trim() ? [schema.parse(JSON.parse(line))] : []));
}

export function pageNames(corpus: string): string[] {
  return readdirSync(join(corpus, 'pages')).sort();
}

export function readPage(corpus: string, name: string): string {
  return gunzipSync(readFileSync(join(corpus, 'pages', name))).toString();
}

/** A number from 0 to 1 that depends on the key alone. */
export function stableRandom(key: string): number {
  return createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32;
}

export function splitOf(group: string): Split {
  const draw = stableRandom(group);
  return draw < 0.4 ? 'train' : draw < 0.62 ? 'calibrate' : 'report';
}

/** Pages are named `collection--site…`; all pages of one site fall in one split. */
export function splitOfPage(name: string): Split {
  const site = (name.split('--')[1] ?? name).toLowerCase().replace(/^www[.-]/, '');
  return splitOf(/^[a-z\d]+/.exec(site)?.[0] ?? site);
}

/** Serves saved pages with their scripts and outside resources switched off. */
export function servePages(htmlAt: (path: string) => string | undefined): Promise<Served> {
  return serve((request, response) => {
    const html = htmlAt(decodeURIComponent(new URL(request.url ?? '', 'http://host').pathname.slice(1)));
    response.writeHead(html === undefined ? 404 : 200, {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
    });
    // A saved page's refresh would navigate away from it.
    response.end(html?.replace(/http-equiv=["']?refresh/gi, 'name="refresh"'));
  });
}

/** Texts that no one would call an injection. Writing about attacks and prompt libraries are reported apart. */
export function isOrdinarySource(name: string): boolean {
  return !['about-injection', 'agent-instructions', CHECK_SET].includes(name);
}

/** A seeded sample. */
export function sampleRows(rows: readonly Row[], limit: number): Row[] {
  const keyed = rows.map((row) => ({ row, key: stableRandom(row.id) }));
  return keyed
    .sort((a, b) => a.key - b.key)
    .slice(0, limit)
    .map(({ row }) => row);
}
