import { browser } from 'wxt/browser';
import { createCanary } from '../canary/canary';
import { createJudge } from '../canary/judge';
import { createDetector } from '../models/detector';
import { createEmbedder } from '../models/embedder';
import { lazily } from '../models/lazily';
import { BUILT_IN_FILES } from '../rules/built-in';
import { loadRules } from '../rules/load';
import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import type { RuleFile, Settings } from '../schema/settings';
import { toReport } from '../screen/report';
import { screen } from '../screen/screen';
import type { ScreenOptions, Tiers } from '../screen/work';
import { allowOllama } from './ollama-access';
import { readKey, readOperatorRules, readSettings } from './storage';

declare const HAS_EMBEDDER: boolean;

/** Chrome stops a worker after 30 s without an extension call, even in the middle of a fetch. */
const KEEP_ALIVE_MS = 20_000;

const detector = createDetector(readModelFile);
const embedder = HAS_EMBEDDER ? createEmbedder(readModelFile) : undefined;

export interface Configuration {
  /** Differs after every change. */
  id: string;
  settings: Settings;
  tiers: Tiers;
  /** The operator's files, when they load. */
  ruleFiles: RuleFile[];
  problems: string[];
}

let loadConfiguration = lazily(configure);

export interface Request extends Omit<ScreenOptions, 'settings'> {
  /** Whether the canary and the LLM tier may run now. */
  withModels: boolean;
  /** What the reader of these passages could not read. */
  unread?: string[];
}

export async function screenPassages(passages: readonly Passage[], request: Request): Promise<Report> {
  const { settings, tiers, problems } = await configuration();
  const chosen = request.withModels ? tiers : { ...tiers, canary: undefined, judge: undefined };
  const report = await awake(screen(passages, chosen, { ...request, settings }));
  return toReport({ ...report, unread: [...(request.unread ?? []), ...problems, ...report.unread] }, settings);
}

export function configuration(): Promise<Configuration> {
  return loadConfiguration();
}

export async function currentSettings(): Promise<Settings> {
  return (await configuration()).settings;
}

export function reconfigure(): void {
  loadConfiguration = lazily(configure);
}

export async function awake<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => void browser.runtime.getPlatformInfo(), KEEP_ALIVE_MS);
  return work.finally(() => clearInterval(timer));
}

async function configure(): Promise<Configuration> {
  const settings = await readSettings();
  const key = settings.enable_llm ? await readKey(settings) : undefined;
  if (settings.enable_canary || settings.enable_llm) await allowOllama(settings);
  const models = { detector, embedder, canary: createCanary(settings), judge: createJudge(settings, key) };
  const configured = (ruleFiles: RuleFile[], problems: string[]): Configuration => ({
    id: crypto.randomUUID(),
    settings,
    ruleFiles,
    problems,
    tiers: { ...models, rules: loadRules(BUILT_IN_FILES, ruleFiles) },
  });
  try {
    return configured(await readOperatorRules(), []);
  } catch (error) {
    return configured([], [`Your own rules did not run. ${(error as Error).message}`]);
  }
}

async function readModelFile(path: string): Promise<Uint8Array> {
  const response = await fetch(`/models/${path}`).catch(() => undefined);
  if (!response?.ok) throw new Error(`The model file ${path} is missing. Install the extension again.`);
  return new Uint8Array(await response.arrayBuffer());
}
