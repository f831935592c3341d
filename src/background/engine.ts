import { browser } from 'wxt/browser';
import { createCanary } from '../canary/canary';
import { loadModel } from '../canary/ollama';
import { createDetector } from '../models/detector';
import { createEmbedder } from '../models/embedder';
import { lazily } from '../models/lazily';
import { loadRules } from '../rules/load';
import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { UiReplies } from '../schema/views';
import { toReport } from '../screen/report';
import { type ScreenOptions, screen, type Tiers } from '../screen/screen';
import { allowOllama } from './ollama-access';
import { readOperatorRules, readSettings } from './storage';

declare const HAS_EMBEDDER: boolean;

/** Chrome stops a worker after 30 s without an extension call, even in the middle of a fetch. */
const KEEP_ALIVE_MS = 20_000;

const ruleSources = import.meta.glob<string>('../../rules/*.nov', { query: '?raw', import: 'default', eager: true });
const builtInRules = Object.entries(ruleSources).map(([name, source]) => ({ name, source }));
const detector = createDetector(readModelFile);
const embedder = HAS_EMBEDDER ? createEmbedder(readModelFile) : undefined;

let configuration = lazily(configure);

export interface Request extends Omit<ScreenOptions, 'settings'> {
  withCanary: boolean;
  /** What the reader of these passages could not read. */
  unread?: string[];
}

export async function screenPassages(passages: readonly Passage[], request: Request): Promise<Report> {
  const { settings, tiers, problems } = await configuration();
  const chosen = request.withCanary ? tiers : { ...tiers, canary: undefined };
  const report = await awake(screen(passages, chosen, { ...request, settings }));
  return toReport({ ...report, unread: [...(request.unread ?? []), ...problems, ...report.unread] }, settings);
}

export async function currentSettings(): Promise<Settings> {
  return (await configuration()).settings;
}

export function reconfigure(): void {
  configuration = lazily(configure);
}

export async function canaryState(): Promise<UiReplies['canaryState']> {
  const settings = await currentSettings();
  const state = { enabled: settings.enable_canary, model: settings.model };
  if (!state.enabled) return state;
  return awake(loadModel(settings)).then(
    () => state,
    (error: Error) => ({ ...state, problem: error.message }),
  );
}

async function configure(): Promise<{ settings: Settings; tiers: Tiers; problems: string[] }> {
  const settings = await readSettings();
  if (settings.enable_canary) await allowOllama(settings.base_url);
  const models = { detector, embedder, canary: createCanary(settings) };
  try {
    return { settings, problems: [], tiers: { ...models, rules: loadRules(builtInRules, await readOperatorRules()) } };
  } catch (error) {
    const problems = [`Your own rules did not run. ${(error as Error).message}`];
    return { settings, problems, tiers: { ...models, rules: loadRules(builtInRules) } };
  }
}

async function awake<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => void browser.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  return work.finally(() => clearInterval(timer));
}

async function readModelFile(path: string): Promise<Uint8Array> {
  const response = await fetch(`/models/${path}`).catch(() => undefined);
  if (!response?.ok) throw new Error(`The model file ${path} is missing. Install the extension again.`);
  return new Uint8Array(await response.arrayBuffer());
}
