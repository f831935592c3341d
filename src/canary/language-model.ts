import type { Settings } from '../schema/settings';
import type { CallOptions } from './call-queue';
import { ModelFault } from './fault';
import { type Connection, isCloudModel } from './ollama';
import { isLoopback } from './transport';

/** Where a model runs. */
export interface ModelLocation {
  isRemote: boolean;
  /** Names the model, and says so when text leaves the machine. */
  label: string;
}

/** What the canary and the LLM tier's model have in common. */
export interface LanguageModel {
  /** Sends no text. */
  locate(options: CallOptions): Promise<ModelLocation>;
  /** How much of one call the text would fill, at the speed measured so far. */
  shareOf(text: string): number;
  /** Whether a shorter text might succeed where this error came. */
  wantsLess(error: unknown): boolean;
}

export function locationAt(address: string, model: string): ModelLocation {
  return isLoopback(address) ? { isRemote: false, label: model } : remoteLocation(model, new URL(address).host);
}

export async function locationInOllama(
  connection: Connection & Pick<Settings, 'allow_cloud_model'>,
  signal?: AbortSignal,
): Promise<ModelLocation> {
  const { base_url, model, allow_cloud_model } = connection;
  if (!isLoopback(base_url) || !(await isCloudModel(connection, signal))) return locationAt(base_url, model);
  if (allow_cloud_model) return remoteLocation(model, "Ollama's cloud");
  throw new ModelFault(
    'cloud',
    `${model} is a cloud model: Ollama would send the text off this machine. Choose a local model, or switch on allow_cloud_model.`,
  );
}

function remoteLocation(model: string, host: string): ModelLocation {
  return { isRemote: true, label: `${model} at ${host}: the text left this machine` };
}
