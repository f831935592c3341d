import { env, InferenceSession, Tensor } from 'onnxruntime-web/wasm';
import type { ReadModelFile, Runtime } from './encoder';

/** It has one thread unless it is given a script for the others. A service worker can start none. */
export async function wasmRuntime(read: ReadModelFile, threads?: { count: number; script: string }): Promise<Runtime> {
  env.wasm.numThreads = threads?.count ?? 1;
  if (threads) env.wasm.wasmPaths = { mjs: threads.script };
  env.wasm.wasmBinary ??= await read('runtime.wasm.gz');
  return { InferenceSession, Tensor };
}
