import { browser } from 'wxt/browser';
import { createInference } from '../models/inference';
import { lazily } from '../models/lazily';
import { wasmRuntime } from '../models/wasm-runtime';
import { BUILT_IN_FILES } from '../rules/built-in';
import type { Gap } from '../schema/gaps';
import type { Settings } from '../schema/settings';
import type { Source } from '../schema/source';
import { type Core, createCore, type Examined, type ScreenedSource, type SourceOptions } from '../screener/screener';
import type { Host } from '../screener/tiers';
import { readModelFile } from '../sources/model-file';
import { readString } from '../sources/string';
import { allowOllama } from './ollama-access';
import { cacheFor } from './storage/model-cache';
import { readPolicy } from './storage/policy';
import { readPreset } from './storage/preset';
import { readKey, readOperatorRules, readSettings } from './storage/storage';

declare const HAS_EMBEDDER: boolean;

/** Chrome stops a worker after 30 s without an extension call, even in the middle of a fetch. */
export const KEEP_ALIVE_MS = 20_000;

export const HOST: Host = {
  builtInRules: BUILT_IN_FILES,
  hasEmbedder: HAS_EMBEDDER,
  readModelFile,
  infer: createInference(readModelFile, () => wasmRuntime(readModelFile)),
  cacheFor,
};

export interface Configuration {
  /** Differs after every change. */
  id: string;
  screener: Core;
  /** What every report must own up to. */
  gaps: Gap[];
}

let loadConfiguration = lazily(configure);

export async function screenSource(source: Source, options: SourceOptions): Promise<ScreenedSource> {
  const { screener, gaps } = await configurationFor(options);
  return awake(screener.screenSource({ ...source, gaps: [...source.gaps, ...gaps] }, options));
}

/** For text on its way to or from the clipboard. `unread` is what its reader could not read. */
export async function examine(text: string, options: SourceOptions, unread: Gap[] = []): Promise<Examined> {
  const { screener, gaps } = await configurationFor(options);
  const input = readString(text);
  input.source.gaps.push(...unread, ...gaps);
  return awake(screener.examine([input], options));
}

export function configuration(): Promise<Configuration> {
  return loadConfiguration();
}

export async function currentSettings(): Promise<Settings> {
  return (await configuration()).screener.settings;
}

export function reconfigure(): void {
  loadConfiguration = lazily(configure);
}

export async function awake<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => void browser.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  return work.finally(() => clearInterval(timer));
}

/** A policy may forbid the model that the operator chose, so no text goes to one before the policy is known. */
async function configurationFor({ withModels = true }: SourceOptions): Promise<Configuration> {
  if (withModels) await readPolicy();
  return configuration();
}

async function configure(): Promise<Configuration> {
  const settings = await readSettings();
  const apiKey = settings.enable_llm ? await readKey(settings) : undefined;
  if (settings.enable_canary || settings.enable_llm) await allowOllama(settings);
  const id = crypto.randomUUID();
  try {
    const ruleFiles = [...(await readPreset()).rules, ...(await readOperatorRules())];
    return { id, screener: createCore({ settings, apiKey, ruleFiles }, HOST), gaps: [] };
  } catch (error) {
    const gaps: Gap[] = [{ code: 'rules-broken', detail: (error as Error).message }];
    return { id, screener: createCore({ settings, apiKey, ruleFiles: [] }, HOST), gaps };
  }
}
