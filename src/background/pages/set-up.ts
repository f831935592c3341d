import { ModelFault } from '../../canary/fault';
import { locationInOllama } from '../../canary/language-model';
import { hasModel, listModels, pullModel } from '../../canary/ollama';
import { selfTest } from '../../canary/self-test';
import type { CanaryState, SelfTestStep } from '../../schema/views';
import type { Job } from '../jobs';
import { awake, configuration, currentSettings } from '../screener';
import { noteNoOllama } from '../storage/storage';

/** It holds until the settings change or the canary fails. */
let lastSelfTest: { id: string; steps: SelfTestStep[] } | undefined;

/** A new install works at once: with no Ollama, or none with the model, it uses the built-in checks. */
export async function lookForOllama(): Promise<void> {
  const settings = await currentSettings();
  if (!(settings.enable_canary && (await hasModel(settings).catch(() => false)))) await noteNoOllama();
}

/** The one status that every page of ours shows. It gives the model no page's text. */
export async function canaryState(): Promise<CanaryState> {
  const { id, screener } = await configuration();
  const { settings, tiers } = screener;
  const state: CanaryState = { enabled: settings.enable_canary, model: settings.model, models: [] };
  if (!state.enabled) return state;
  try {
    state.models = await listModels(settings);
    state.isRemote = (await locationInOllama(settings)).isRemote;
    await awake(tiers.canary?.check() ?? Promise.resolve());
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    lastSelfTest = undefined;
    return { ...state, problem: { kind: error.kind, message: error.message } };
  }
  const steps = lastSelfTest?.id === id ? lastSelfTest.steps : undefined;
  const failed = steps?.find(({ outcome }) => outcome === 'failed');
  return failed ? { ...state, problem: { kind: 'self-test', message: failed.detail } } : { ...state, steps };
}

export async function pullCanary({ stop, show }: Job): Promise<void> {
  const settings = await currentSettings();
  const onProgress = (share: number): void =>
    show({ label: `Downloading ${settings.model}: ${Math.floor(share * 100)}%`, share });
  onProgress(0);
  await awake(pullModel(settings, onProgress, stop)).catch((error: unknown) => {
    if (!stop.aborted) throw error;
  });
}

export async function testCanary({ stop, show }: Job): Promise<void> {
  const { id, screener } = await configuration();
  lastSelfTest = undefined;
  lastSelfTest = {
    id,
    steps: await awake(selfTest(screener.settings, stop, (label, share) => show({ label, share }))),
  };
}
