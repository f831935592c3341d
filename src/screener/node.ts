import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RuleFile, Settings } from '../schema/settings';
import { type Core, createCore } from './screener';
import type { Host, Setup } from './tiers';

/** The build puts the rules and the models beside the bundle. */
export const INSTALLED = import.meta.dirname;

let installed: Host | undefined;

/** A screener on the installed package's files, with the provider's key from the environment. */
export function installedScreener({ settings, ruleFiles }: Setup, env = process.env): Core {
  return createCore({ settings, ruleFiles, apiKey: apiKeyFor(settings, env) }, installedHost());
}

export function installedHost(): Host {
  installed ??= {
    builtInRules: ruleFilesIn(join(INSTALLED, 'rules')),
    hasEmbedder: existsSync(join(INSTALLED, 'models/embedder')),
    readModelFile: (path) =>
      readFile(join(INSTALLED, 'models', path)).catch(() => {
        throw new Error(`The model file ${path} is missing. Install Page Canary again.`);
      }),
  };
  return installed;
}

export function ruleFilesIn(folder: string): RuleFile[] {
  if (!existsSync(folder))
    throw new Error(
      `Page Canary's rules are not in ${folder}. Install it again, and if you bundle your program, mark page-canary as external.`,
    );
  return readdirSync(folder)
    .filter((name) => name.endsWith('.nov'))
    .sort()
    .map((name) => ({ name: join(folder, name), source: readFileSync(join(folder, name), 'utf8') }));
}

export function apiKeyFor({ llm_provider }: Settings, env = process.env): string | undefined {
  return env[`${llm_provider.toUpperCase()}_API_KEY`]?.trim();
}
