import { ModelFault } from '../../canary/fault';
import { locationInOllama } from '../../canary/language-model';
import { listModels, loadModel, pullModel } from '../../canary/ollama';
import { selfTest } from '../../canary/self-test';
import type { CanaryState, SelfTestStep } from '../../schema/views';
import type { Job } from '../jobs';
import { awake, currentSettings } from '../screener';

/** Whether the canary would answer, without giving it any text. */
export async function canaryState(): Promise<CanaryState> {
  const settings = await currentSettings();
  const state: CanaryState = { enabled: settings.enable_canary, model: settings.model, models: [] };
  if (!state.enabled) return state;
  try {
    state.models = await listModels(settings);
    state.isRemote = (await locationInOllama(settings)).isRemote;
    await awake(loadModel(settings, { seconds: settings.timeout_seconds }));
    return state;
  } catch (error) {
    if (!(error instanceof ModelFault)) throw error;
    return { ...state, problem: { kind: error.kind, message: error.message } };
  }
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

export async function testCanary({ stop, show }: Job): Promise<SelfTestStep[]> {
  return awake(selfTest(await currentSettings(), stop, (label, share) => show({ label, share })));
}
