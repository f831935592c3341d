import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web/wasm';

/** Reads one of the files shipped with the build, by its path under `models/`. */
export type ReadModelFile = (path: string) => Promise<Uint8Array>;

/** Runs a transformer on one text and gives its first output. */
export type Encoder = (text: string) => Promise<Float32Array>;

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
  const session = await InferenceSession.create(weights, options);

  return async (text) => {
    const all: number[] = tokenizer.encode(text).ids;
    const ids = all.length > maxTokens ? [...all.slice(0, maxTokens - 1), ...all.slice(-1)] : all;
    const columns: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: ids.map(() => 0),
    };
    const feeds = session.inputNames.map((name) => [name, new Tensor('int64', columns[name] ?? [], [1, ids.length])]);
    const [output] = Object.values(await session.run(Object.fromEntries(feeds)));
    return output?.data as Float32Array;
  };
}
