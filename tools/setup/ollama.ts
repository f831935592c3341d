import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '../browser/serve';
import { CACHE, download, type PinnedModel } from './hugging-face';

interface LocalModel extends PinnedModel {
  name: string;
}

export const TEST_MODEL: LocalModel = {
  name: 'page-canary-test',
  repository: 'HuggingFaceTB/SmolLM2-360M-Instruct',
  revision: 'a10cc1512eabd3dde888204e902eca88bddb4951',
};
const FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors'];
const TEMPLATE =
  '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n';

export interface RunningOllama {
  pid?: number;
  url: string;
  /** SIGSTOP and SIGCONT stall it and let it go on. */
  stop(signal?: NodeJS.Signals): void;
}

/** Starts a private Ollama, with its stock origin rules and a small real model. Nothing where Ollama cannot be had. */
export async function startOllama(): Promise<RunningOllama | undefined> {
  const model = TEST_MODEL;
  const program = findOllama();
  if (!program) return undefined;
  const { origin: url, close } = await serve(() => undefined);
  close();
  const home = join(CACHE, 'ollama-home');
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_MODELS: join(home, 'models'),
    OLLAMA_HOST: url,
    OLLAMA_NO_CLOUD: '1',
  };
  const server = spawn(program, ['serve'], { env, stdio: 'ignore' });
  const stop = (signal?: NodeJS.Signals): void => void server.kill(signal);
  process.on('exit', () => stop());
  for (let tries = 0; !(await fetch(url).catch(() => undefined)); tries++) {
    if (tries > 150) throw new Error(`"${program} serve" did not start within 30 s. Run it by hand to see why.`);
    await sleep(200);
  }
  if (spawnSync(program, ['show', model.name], { env }).status !== 0) {
    console.error(`Importing ${model.repository}, once.`);
    const [first = ''] = await Promise.all(FILES.map((file) => download(model, file)));
    const modelfile = join(CACHE, 'Modelfile');
    writeFileSync(modelfile, `FROM ${dirname(first)}\nTEMPLATE """${TEMPLATE}"""\nPARAMETER stop <|im_end|>\n`);
    execFileSync(program, ['create', model.name, '--quantize', 'q8_0', '-f', modelfile], { env, stdio: 'pipe' });
  }
  return { pid: server.pid, url, stop };
}

function findOllama(): string | undefined {
  const prefix = join(CACHE, 'ollama');
  const find = (): string | undefined =>
    ['ollama', join(prefix, 'bin/ollama')].find((program) => !spawnSync(program, ['--help']).error);
  if (!find())
    spawnSync('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'ollama=0.24.0=cpu*'], {
      stdio: 'inherit',
    });
  return find();
}
