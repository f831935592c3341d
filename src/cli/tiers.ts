import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCanary } from '../canary/canary';
import { createJudge } from '../canary/judge';
import { createDetector } from '../models/detector';
import { createEmbedder } from '../models/embedder';
import { loadRules } from '../rules/load';
import type { RuleFile, Settings } from '../schema/settings';
import type { Tiers } from '../screen/work';
import type { Configuration } from './configuration';
import { readRuleFiles } from './input';

/** The build puts the rules and the models beside the bundle. */
const INSTALLED = import.meta.dirname;

export function apiKeyFor({ llm_provider }: Settings): string | undefined {
  return process.env[`${llm_provider.toUpperCase()}_API_KEY`]?.trim();
}

export function builtInRuleFiles(folder = INSTALLED): Promise<RuleFile[]> {
  return readRuleFiles(join(folder, 'rules'));
}

export async function tiersFrom({ settings, ruleFiles }: Configuration, folder = INSTALLED): Promise<Tiers> {
  const read = (path: string): Promise<Uint8Array> =>
    readFile(join(folder, 'models', path)).catch(() => {
      throw new Error(`The model file ${path} is missing. Install Page Canary again.`);
    });
  return {
    rules: loadRules(await builtInRuleFiles(folder), ruleFiles),
    detector: createDetector(read),
    embedder: existsSync(join(folder, 'models/embedder')) ? createEmbedder(read) : undefined,
    canary: createCanary(settings),
    judge: createJudge(settings, apiKeyFor(settings)),
  };
}
