import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { download, sha256Of } from './hugging-face';

const EMBEDDER = { repository: 'Xenova/all-MiniLM-L6-v2', revision: '751bff37182d3f1213fa05d7196b954e230abad9' };
const EMBEDDER_FILES = [
  {
    source: 'onnx/model_quantized.onnx',
    shipped: 'embedder/model.onnx',
    sha256: 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
  },
  {
    source: 'tokenizer.json',
    shipped: 'embedder/tokenizer.json',
    sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
  },
];

/** The model files that are not in the repository: where each ships under `models/`, and where it is now. */
export async function modelFiles(): Promise<Map<string, string>> {
  const runtime = createRequire(import.meta.url).resolve('onnxruntime-web/ort-wasm-simd-threaded.wasm');
  return new Map([['runtime.wasm', runtime], ...(await embedderFiles())]);
}

async function embedderFiles(): Promise<[string, string][]> {
  const folder = process.env.PAGE_CANARY_EMBEDDER;
  const files: [string, string][] = [];
  for (const { source, shipped, sha256 } of folder === 'none' ? [] : EMBEDDER_FILES) {
    const path = folder ? join(folder, source) : await download(EMBEDDER, source).catch((error: Error) => error);
    if (path instanceof Error) {
      console.warn(
        `Building with the semantic tier off: ${EMBEDDER.repository} could not be downloaded (${path.message}). ` +
          'Build again when online, or set PAGE_CANARY_EMBEDDER to a folder that holds it.',
      );
      return [];
    }
    if (!existsSync(path) || (await sha256Of(path)) !== sha256) {
      throw new Error(
        `${path} is missing or is not the pinned file. Replace it with ${source} of ${EMBEDDER.repository} at ${EMBEDDER.revision}.`,
      );
    }
    files.push([shipped, path]);
  }
  return files;
}
