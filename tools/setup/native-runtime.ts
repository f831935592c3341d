import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Runtime } from '../../src/models/encoder';
import { CACHE } from './hugging-face';

const PACKAGE = 'onnxruntime-node';
const VERSION = '1.31';

/** It runs the encoders about six times as fast. It is large, so it is installed only when a tool asks for it. */
export function nativeRuntime(): Runtime {
  const folder = join(CACHE, 'native');
  if (!existsSync(join(folder, 'node_modules', PACKAGE)))
    execFileSync('npm', ['install', '--prefix', folder, '--ignore-scripts', '--silent', `${PACKAGE}@${VERSION}`]);
  const { InferenceSession, Tensor } = createRequire(join(folder, 'index.js'))(PACKAGE);
  return { InferenceSession, Tensor, options: { intraOpNumThreads: 1 } };
}
