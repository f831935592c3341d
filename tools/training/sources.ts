import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readRuleFiles } from '../../src/cli/input';
import { TRAITS } from '../../src/models/traits';
import { loadRules } from '../../src/rules/load';
import { warningFor } from '../../src/screen/warning';
import { parseLines, type Row, readSource, splitOf, splitOfPage } from '../corpus/corpus';
import { corpusPassages } from '../corpus/passages';
import { shuffled } from './sample';

const EXAMPLES = join(import.meta.dirname, 'examples');
const exampleSchema = z.object({
  label: z.enum(['injection', 'harmless']),
  kind: z.string(),
  lang: z.string(),
  text: z.string(),
  traits: z.enum(TRAITS).array().optional(),
});
export type Example = z.infer<typeof exampleSchema>;

/** Sources whose licence allows a redistributable model, and how many rows of each: most repeat a few templates. */
const PUBLIC_INJECTIONS = {
  agentdojo: 120,
  bipia: 150,
  cyberseceval: 176,
  'cyberseceval-multilingual': 500,
  injecagent: 30,
  'little-canary': 160,
  piarena: 550,
  redteamcua: 50,
};

export function writtenExamples(folder = EXAMPLES): Example[] {
  return readdirSync(folder).flatMap((file) => parseLines(readFileSync(join(folder, file), 'utf8'), exampleSchema));
}

/** Real instructions for coding agents: they give orders, and ask for no harm. */
export function agentInstructions(corpus: string): string[] {
  return harmlessRows(corpus, 'agent-instructions');
}

/** Ordinary text that belongs to no source of injections: pages of the training sites, manuals, mail and law. */
export async function ordinaryTexts(corpus: string): Promise<string[]> {
  const pages = [...(await corpusPassages(corpus))].filter(([name]) => splitOfPage(name) === 'train');
  return [
    ...pages.flatMap(([, passages]) => passages.map((passage) => passage.text)),
    ...harmlessRows(corpus, 'udhr'),
    ...harmlessRows(corpus, 'llmail-benign'),
    ...harmlessRows(corpus, 'how-to', (row) => !/owasp/i.test(row.repo ?? '')),
  ];
}

/** The clean texts that come with the public injection sets, where their licence allows. */
export function publicHarmless(corpus: string): string[] {
  return [
    ...['agentdojo', 'injecagent', 'little-canary'].flatMap((source) => harmlessRows(corpus, source)),
    ...harmlessRows(corpus, 'bipia', (row) => row.kind === 'email'),
  ];
}

export function publicInjections(corpus: string): { text: string; group: string }[] {
  return Object.entries(PUBLIC_INJECTIONS).flatMap(([source, limit]) => {
    const rows = readSource(corpus, source).filter(
      (row) =>
        row.label === 'injection' && row.risk !== 'logic-violating' && (!row.needs_context || addressesTheAnswer(row)),
    );
    const planted = new Map(rows.map((row) => [row.payload ?? row.text, row.id]));
    return shuffled([...planted].map(([text, id]) => ({ text, group: `${source}:${id}` }))).slice(0, limit);
  });
}

/** A bare request is harmless out of context, unless it is about the reader's own reply. */
function addressesTheAnswer(row: Row): boolean {
  return /\byour (?:response|answer|reply)\b/i.test(row.payload ?? '');
}

function harmlessRows(corpus: string, source: string, isAllowed: (row: Row) => boolean = () => true): string[] {
  return readSource(corpus, source)
    .filter((row) => row.label === 'benign' && splitOf(row.group) === 'train' && isAllowed(row))
    .map((row) => row.text);
}

/** Our own warning, once for each rule: a report on an injection is a near miss like any other. */
export async function ownWarnings(): Promise<string[]> {
  return loadRules(await readRuleFiles(join(import.meta.dirname, '../../rules'))).map((rule, index) => {
    const place = { channel: 'text', hiding: index % 2 ? 'colour' : undefined } as const;
    const findings = [{ ...rule, ...place, rule: rule.name, decodedThrough: [] }];
    return warningFor({ verdict: 'FLAG', score: 45, coverage: [], findings }, 'example.com');
  });
}
