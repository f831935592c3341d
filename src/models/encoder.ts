import { Tokenizer } from '@huggingface/tokenizers';
import type { InferenceSession, Tensor } from 'onnxruntime-web/wasm';

/** Reads one of the files shipped with the build, by its path under `models/`. */
export type ReadModelFile = (path: string) => Promise<Uint8Array>;

/** ONNX Runtime, in WASM or native, with the options for its sessions. */
export interface Runtime {
  InferenceSession: typeof InferenceSession;
  Tensor: typeof Tensor;
  options?: InferenceSession.SessionOptions;
}

export interface Encoder {
  /** Runs a transformer on one text and gives its first output. */
  (text: string): Promise<Float32Array>;
  /** Without the two that mark a text's ends. */
  countTokens(text: string): number;
}

export async function loadEncoder(
  { read, runtime }: { read: ReadModelFile; runtime: Runtime },
  folder: string,
  maxTokens: number,
  options?: InferenceSession.SessionOptions,
): Promise<Encoder> {
  const [weights, vocabulary] = await Promise.all([read(`${folder}/model.onnx`), read(`${folder}/tokenizer.json`)]);
  const tokenizer = new Tokenizer(JSON.parse(new TextDecoder().decode(vocabulary)), {});
  const session = await runtime.InferenceSession.create(weights, { ...runtime.options, ...options });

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
