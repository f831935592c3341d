import { createAnswerer } from '../canary/answerer';
import { createCanary } from '../canary/canary';
import { createDetector } from '../models/detector';
import { createEmbedder } from '../models/embedder';
import type { ReadModelFile } from '../models/encoder';
import type { PersistentCache } from '../models/lazily';
import type { Infer } from '../models/tasks';
import { loadRules } from '../rules/load';
import type { RuleFile, Settings } from '../schema/settings';
import type { Tiers } from '../screen/screening';

/** Where a build keeps its files. It is all that differs between the worker, Node and the benchmarks. */
export interface Host {
  builtInRules: readonly RuleFile[];
  readModelFile: ReadModelFile;
  infer: Infer;
  hasEmbedder: boolean;
  cacheFor?(name: string): PersistentCache<number[]>;
}

/** What the operator chose. */
export interface Setup {
  settings: Settings;
  ruleFiles: readonly RuleFile[];
  /** For the LLM tier's provider. */
  apiKey?: string;
}

/** A change of settings must not load the models again. */
const modelsByHost = new WeakMap<Host, Pick<Tiers, 'detector' | 'embedder'>>();

export function tiersFor({ settings, ruleFiles, apiKey }: Setup, host: Host): Tiers {
  const models = modelsByHost.get(host) ?? {
    detector: createDetector(host.readModelFile, host.infer, host.cacheFor),
    embedder: host.hasEmbedder ? createEmbedder(host.infer) : undefined,
  };
  modelsByHost.set(host, models);
  return {
    ...models,
    // With no rules at all the tier fails, which the operator's own must not hide.
    rules: host.builtInRules.length > 0 ? loadRules(host.builtInRules, ruleFiles) : [],
    canary: createCanary(settings),
    answerer: createAnswerer(settings, apiKey),
  };
}
