import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Infer } from '../models/tasks';
import type { RuleFile, Settings } from '../schema/settings';
import { INSTALLED, modelChecksums, readModelFile } from './model-files';
import { inferHere } from './node-models';
import { type Core, createCore } from './screener';
import type { Host, Setup } from './tiers';

const hosts = new Map<Infer, Host>();

/** A screener on the installed package's files, with the provider's key from the environment. */
export function installedScreener({ settings, ruleFiles }: Setup, { env = process.env, infer = inferHere } = {}): Core {
  return createCore({ settings, ruleFiles, apiKey: apiKeyFor(settings, env) }, installedHost(infer));
}

export function installedHost(infer = inferHere): Host {
  const host = hosts.get(infer) ?? {
    builtInRules: ruleFilesIn(join(INSTALLED, 'rules')),
    hasEmbedder: 'embedder/model.onnx.gz' in modelChecksums(),
    readModelFile,
    infer,
  };
  hosts.set(infer, host);
  return host;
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
