import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web/wasm';

/** Reads one of the files shipped with the build, by its path under `models/`. */
export interface ReadModelFile {
  (path: string): Promise<Uint8Array>;
  /** Takes the place of the WASM runtime. Training and the benchmarks of accuracy use the native one. */
  runtime?: { InferenceSession: typeof InferenceSession; Tensor: typeof Tensor };
}

export interface Encoder {
  /** Runs a transformer on one text and gives its first output. */
  (text: string): Promise<Float32Array>;
  /** Without the two that mark a text's ends. */
  countTokens(text: string): number;
}

const RUNTIME_FILE = 'runtime.wasm';

export async function loadEncoder(
  read: ReadModelFile,
  folder: string,
  maxTokens: number,
  options?: InferenceSession.SessionOptions,
): Promise<Encoder> {
  // A service worker can start no threads.
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary ??= await read(RUNTIME_FILE);
  const [weights, vocabulary] = await Promise.all([read(`${folder}/model.onnx`), read(`${folder}/tokenizer.json`)]);
  const tokenizer = new Tokenizer(JSON.parse(new TextDecoder().decode(vocabulary)), {});
  const { runtime = { InferenceSession, Tensor } } = read;
  const session = await runtime.InferenceSession.create(weights, { ...options, intraOpNumThreads: 1 });

  const run = async (text: string): Promise<Float32Array> => {
    const all: number[] = tokenizer.encode(text).ids;
    const ids = all.length > maxTokens ? [...all.slice(0, maxTokens - 1), ...all.slice(-1)] : all;
    const columns: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    const feeds = session.inputNames.map((name) => [
      name,
      new runtime.Tensor('int64', columns[name] ?? [], [1, ids.length]),
    ]);
    const [output] = Object.values(await session.run(Object.fromEntries(feeds)));
    return output?.data as Float32Array;
  };
  return Object.assign(run, { countTokens: (text: string) => tokenizer.encode(text).ids.length - 2 });
}
