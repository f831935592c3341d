import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCanary } from '../canary/canary';
import { createDetector } from '../models/detector';
import { createEmbedder } from '../models/embedder';
import { loadRules } from '../rules/load';
import type { RuleFile, Settings } from '../schema/settings';
import type { Tiers } from '../screen/screen';
import { readText } from './input';

export interface Folders {
  builtInRules: string;
  models: string;
  operatorRules?: string;
}

export async function tiersFrom(folders: Folders, settings: Settings): Promise<Tiers> {
  const read = (path: string): Promise<Uint8Array> => readFile(join(folders.models, path));
  const operatorFiles = folders.operatorRules ? await readRuleFolder(folders.operatorRules) : [];
  return {
    rules: loadRules(await readRuleFolder(folders.builtInRules), operatorFiles),
    detector: createDetector(read),
    embedder: existsSync(join(folders.models, 'embedder')) ? createEmbedder(read) : undefined,
    canary: createCanary(settings),
  };
}

export async function readRuleFolder(folder: string): Promise<RuleFile[]> {
  const entries = await readdir(folder, { recursive: true }).catch(() => []);
  const paths = entries.filter((entry) => /\.nov$/i.test(entry)).map((entry) => join(folder, entry));
  if (paths.length === 0) throw new Error(`${folder} is not a folder that holds .nov files. Check the path.`);
  return Promise.all(paths.sort().map(async (name) => ({ name, source: await readText(name) })));
}
