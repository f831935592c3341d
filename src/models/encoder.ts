import { Tokenizer } from '@huggingface/tokenizers';
import type { InferenceSession, Tensor } from 'onnxruntime-web/wasm';
import { type Tokenize, unigramTokenizer } from './unigram';

/** Reads one of the files shipped with the build, by its path under `models/`. One that ends in `.gz` comes inflated. */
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

/** A folder under `models/`, and how to run what is in it. */
export interface EncoderFiles {
  folder: string;
  graph: string;
  maxTokens: number;
  options?(): Promise<InferenceSession.SessionOptions>;
}

export async function loadEncoder(
  read: ReadModelFile,
  loadRuntime: () => Promise<Runtime>,
  { folder, graph, maxTokens, options }: EncoderFiles,
): Promise<Encoder> {
  const [runtime, nodes, ownOptions, tokenize] = await Promise.all([
    loadRuntime(),
    read(`${folder}/${graph}`),
    options?.(),
    read(`${folder}/tokenizer.json.gz`).then(tokenizerFrom),
  ]);
  const session = await runtime.InferenceSession.create(nodes, { ...runtime.options, ...ownOptions });

  const run = async (text: string): Promise<Float32Array> => {
    const all = tokenize(text);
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
  return Object.assign(run, { countTokens: (text: string) => tokenize(text).length - 2 });
}

function tokenizerFrom(file: Uint8Array): Tokenize {
  const spec = JSON.parse(new TextDecoder().decode(file));
  if (spec.model.type === 'Unigram') return unigramTokenizer(spec.model.vocab);
  const tokenizer = new Tokenizer(spec, {});
  return (text) => tokenizer.encode(text).ids;
}
