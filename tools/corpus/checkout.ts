import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ReadModelFile, Runtime } from '../../src/models/encoder';
import { createInference } from '../../src/models/inference';
import { wasmRuntime } from '../../src/models/wasm-runtime';
import { settingsSchema } from '../../src/schema/settings';
import { inflated } from '../../src/screener/model-files';
import { ruleFilesIn } from '../../src/screener/node';
import { type Core, createCore } from '../../src/screener/screener';
import type { Host } from '../../src/screener/tiers';
import { modelFiles } from '../setup/model-files';
import { nativeRuntime } from '../setup/native-runtime';

const ROOT = join(import.meta.dirname, '../..');
export const SHIPPED_DETECTOR = join(ROOT, 'public/models/detector');

/** The checkout's own rules and models, with the detector from any folder, so that a new one can be measured before it ships. */
export async function checkoutHost(detectorFolder = SHIPPED_DETECTOR, runtime?: Runtime): Promise<Host> {
  const others = await modelFiles();
  const read: ReadModelFile = async (path) =>
    inflated(path, await readFile(others.get(path) ?? join(detectorFolder, path.replace('detector/', ''))));
  return {
    builtInRules: ruleFilesIn(join(ROOT, 'rules')),
    readModelFile: read,
    infer: createInference(read, async () => runtime ?? wasmRuntime(read)),
    hasEmbedder: others.has('embedder/model.onnx.gz'),
  };
}

/** The built-in checks alone, unless the settings say otherwise, on the native runtime. */
export async function checkoutScreener(settings: object = {}, detectorFolder?: string): Promise<Core> {
  const setup = { settings: settingsSchema.parse({ enable_canary: false, ...settings }), ruleFiles: [] };
  return createCore(setup, await checkoutHost(detectorFolder, nativeRuntime()));
}
