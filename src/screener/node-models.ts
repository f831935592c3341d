import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Runtime } from '../models/encoder';
import { lazily } from '../models/lazily';
import type { Infer } from '../models/tasks';
import { INSTALLED, readModelFile } from './model-files';

/** Texts this short gain little from more. */
const MAX_THREADS = 4;

const inference = lazily(async () => (await import('../models/inference')).createInference(readModelFile, loadRuntime));

/** Runs the encoders in this process. */
export const inferHere: Infer = async (task, text) => (await inference())(task, text);

/** The optional package onnxruntime-node, where it is installed beside ours and runs on this machine. */
export function nativeRuntime(): Runtime | undefined {
  try {
    const { InferenceSession, Tensor } = createRequire(import.meta.url)('onnxruntime-node');
    return { InferenceSession, Tensor, options: { intraOpNumThreads: threadCount() } };
  } catch {
    return undefined;
  }
}

async function loadRuntime(): Promise<Runtime> {
  const script = pathToFileURL(join(INSTALLED, 'runtime-thread.mjs')).href;
  return (
    nativeRuntime() ??
    (await import('../models/wasm-runtime')).wasmRuntime(readModelFile, { count: threadCount(), script })
  );
}

function threadCount(): number {
  return Math.min(MAX_THREADS, availableParallelism());
}
