import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { CACHE, download, sha256Of } from './hugging-face';
import { shrinkWeights } from './shrink-weights';

const EMBEDDER = { repository: 'Xenova/all-MiniLM-L6-v2', revision: '751bff37182d3f1213fa05d7196b954e230abad9' };
const WEIGHTS = { file: 'onnx/model.onnx', sha256: '759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e' };
const TOKENIZER = {
  file: 'tokenizer.json',
  sha256: 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
};

/** The model files that are not in the repository: where each ships under `models/`, and where it is now. */
export async function modelFiles(): Promise<Map<string, string>> {
  const { resolve } = createRequire(import.meta.url);
  const files = new Map([
    ['runtime.wasm.gz', await compressed(resolve('onnxruntime-web/ort-wasm-simd-threaded.wasm'))],
    ['pdfium.wasm.gz', await compressed(resolve('@embedpdf/pdfium/pdfium.wasm'))],
  ]);
  const weights = await pinned(WEIGHTS);
  const tokenizer = weights && (await pinned(TOKENIZER));
  if (!weights || !tokenizer) return files;
  return files
    .set('embedder/model.onnx.gz', await compressed(weights, shrinkWeights))
    .set('embedder/tokenizer.json.gz', await compressed(tokenizer));
}

/** A browser keeps an extension unpacked, so these files stay compressed until they are read. */
async function compressed(source: string, convert = (bytes: Uint8Array): Uint8Array => bytes): Promise<string> {
  const path = join(CACHE, 'compressed', `${await sha256Of(source)}.gz`);
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  // Test workers ask at the same time, and none may see half a file.
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, gzipSync(convert(readFileSync(source)), { level: 9 }));
  renameSync(draft, path);
  return path;
}

/** The source of a module that holds the detector's first pass. */
export function firstPassModule(): string {
  const read = (file: string): Buffer => readFileSync(join(import.meta.dirname, '../../public/models/detector', file));
  return `export default { base64: '${read('first-pass.bin').toString('base64')}', calibration: ${read('calibration.json')} };`;
}

/** Nothing when the build is to go on without the embedding model. */
async function pinned({ file, sha256 }: typeof WEIGHTS): Promise<string | undefined> {
  const folder = process.env.PAGE_CANARY_EMBEDDER;
  if (folder === 'none') return withoutEmbedder('PAGE_CANARY_EMBEDDER is "none".');
  const path = folder ? join(folder, file) : await download(EMBEDDER, file).catch((error: Error) => error);
  if (path instanceof Error) {
    return withoutEmbedder(
      `${EMBEDDER.repository} could not be downloaded (${path.message}). ` +
        'Build again when online, or set PAGE_CANARY_EMBEDDER to a folder that holds it.',
    );
  }
  if (existsSync(path) && (await sha256Of(path)) === sha256) return path;
  throw new Error(
    `${path} is missing or is not the pinned file. Replace it with ${file} of ${EMBEDDER.repository} at ${EMBEDDER.revision}.`,
  );
}

function withoutEmbedder(reason: string): undefined {
  console.warn(`The semantic tier is off in this build: ${reason}`);
}
