import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Runtime } from '../models/encoder';
import { lazily } from '../models/lazily';
import type { Infer } from '../models/tasks';

/** The build puts the rules and the models beside the bundle. */
export const INSTALLED = import.meta.dirname;

/** Texts this short gain little from more. */
const MAX_THREADS = 4;

const inference = lazily(async () => (await import('../models/inference')).createInference(readModelFile, loadRuntime));

/** Runs the encoders in this process. */
export const inferHere: Infer = async (task, text) => (await inference())(task, text);

export function readModelFile(path: string): Promise<Uint8Array> {
  return readInflated(join(INSTALLED, 'models', path)).catch(() => {
    throw new Error(`The model file ${path} is missing or damaged. Install Page Canary again.`);
  });
}

export async function readInflated(path: string): Promise<Uint8Array> {
  const bytes = await readFile(path);
  // A gzip file ends with its inflated size. With room for all of it, nothing is copied.
  return path.endsWith('.gz')
    ? promisify(gunzip)(bytes, { chunkSize: bytes.readUInt32LE(bytes.length - 4) + 64 })
    : bytes;
}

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
