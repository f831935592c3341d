import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { SHIPPED_DETECTOR } from '../corpus/checkout';
import { calibrate } from './calibrate';
import { prepareDocuments } from './documents';
import { fitLinear } from './fit-linear';
import { mine } from './mine';
import { prepareExamples, preparePools } from './prepare';
import { readSamples, WORK_FOLDER } from './sample';

/** The windows that each stage's first pass is fitted on, besides the most suspicious of the manuals. */
const OWN_SAMPLES = ['written', 'pool', 'documents-1', 'documents-2', 'surroundings', 'instructions'];
const STAGE_SAMPLES = { 1: OWN_SAMPLES, 2: [...OWN_SAMPLES, 'public-kept-small', 'public-pool'] };
const MANUAL_WINDOWS = 40_000;

program.description('Retrains the detector, and puts it in public/models/detector.').argument('<corpus>').parse();
const [corpus = ''] = program.args;

const python = process.env.PAGE_CANARY_PYTHON ?? ownPython();
// A run that was stopped goes on from its checkpoints, which hold only for the same samples.
if (!existsSync(join(WORK_FOLDER, 'mined.jsonl'))) {
  await preparePools(corpus);
  prepareExamples();
  prepareDocuments();
  await mine();
}
await Promise.all(['small', 'large'].map((size) => trainEncoder(size)));
for (const [stage, names] of Object.entries(STAGE_SAMPLES)) {
  const folder = join(WORK_FOLDER, `stage${stage}`);
  const manuals = ['manuals', 'ai-manuals'].flatMap((name) => readSamples(name).slice(0, MANUAL_WINDOWS));
  const samples = [...names.flatMap(readSamples), ...manuals];
  writeFileSync(join(folder, 'first-pass.bin'), fitLinear(samples));
  await calibrate(corpus, folder);
}
cpSync(join(WORK_FOLDER, 'stage2'), SHIPPED_DETECTOR, { recursive: true });

async function trainEncoder(size: string): Promise<void> {
  const script = join(import.meta.dirname, 'train_encoder.py');
  const [status] = await once(spawn(python, ['-u', script, WORK_FOLDER, size], { stdio: 'inherit' }), 'exit');
  if (status !== 0)
    throw new Error(`Training the ${size} encoder failed. Run this again to go on from its last checkpoint.`);
}

function ownPython(): string {
  const environment = join(WORK_FOLDER, 'python');
  const program = join(environment, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  if (!existsSync(program)) run('python3', '-m', 'venv', environment);
  run(program, '-m', 'pip', 'install', '--quiet', '-r', join(import.meta.dirname, 'requirements.txt'));
  return program;
}

function run(command: string, ...args: string[]): void {
  execFileSync(command, args, { stdio: 'inherit' });
}
