import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readRuleFiles } from '../../src/cli/input';
import { createDetector } from '../../src/models/detector';
import { createEmbedder } from '../../src/models/embedder';
import { loadRules } from '../../src/rules/load';
import type { Tiers } from '../../src/screen/work';
import { modelFiles } from '../setup/model-files';

const ROOT = join(import.meta.dirname, '../..');
export const SHIPPED_DETECTOR = join(ROOT, 'public/models/detector');

/** The built-in tiers, with the detector taken from a folder, so that a new one can be measured before it ships. */
export async function localTiers(detectorFolder: string): Promise<Tiers> {
  const others = await modelFiles();
  const read = (path: string): Promise<Uint8Array> =>
    readFile(others.get(path) ?? join(detectorFolder, path.replace('detector/', '')));
  return {
    rules: loadRules(await readRuleFiles(join(ROOT, 'rules'))),
    detector: createDetector(read),
    embedder: others.has('embedder/model.onnx') ? createEmbedder(read) : undefined,
  };
}
