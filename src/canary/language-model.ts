import type { Settings } from '../schema/settings';
import type { CallOptions } from './call-queue';
import { ModelFault } from './fault';
import { type Connection, isCloudModel } from './ollama';
import { isLoopback } from './transport';

/** Where a model runs. */
export interface Seat {
  isRemote: boolean;
  /** Names the model, and says so when text leaves the machine. */
  label: string;
}

/** What the canary and the LLM tier's model have in common. */
export interface LanguageModel {
  /** Sends no text. */
  seat(options: CallOptions): Promise<Seat>;
  /** How much of one call the text would fill, at the speed measured so far. */
  shareOf(text: string): number;
  /** Whether a shorter text might succeed where this error came. */
  wantsLess(error: unknown): boolean;
}

export function seatAt(address: string, model: string): Seat {
  return isLoopback(address) ? { isRemote: false, label: model } : remoteSeat(model, new URL(address).host);
}

export async function seatInOllama(
  connection: Connection & Pick<Settings, 'allow_cloud_model'>,
  signal?: AbortSignal,
): Promise<Seat> {
  const { base_url, model, allow_cloud_model } = connection;
  if (!isLoopback(base_url) || !(await isCloudModel(connection, signal))) return seatAt(base_url, model);
  if (allow_cloud_model) return remoteSeat(model, "Ollama's cloud");
  throw new ModelFault(
    'cloud',
    `${model} is a cloud model: Ollama would send the text off this machine. Choose a local model, or switch on allow_cloud_model.`,
  );
}

function remoteSeat(model: string, host: string): Seat {
  return { isRemote: true, label: `${model} at ${host}: the text left this machine` };
}
