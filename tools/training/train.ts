import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { SHIPPED_DETECTOR } from '../corpus/checkout';
import { calibrate } from './calibrate';
import { fitLinear } from './fit-linear';
import { prepare } from './prepare';
import { readSamples, WORK_FOLDER } from './sample';
import { fitSentences } from './sentences';

/** The windows that each stage's first pass is fitted on. */
const STAGE_SAMPLES = { 1: ['written', 'pool'], 2: ['written', 'pool', 'public-kept', 'public-pool'] };

program.description('Retrains the detector, and puts it in public/models/detector.').argument('<corpus>').parse();
const [corpus = ''] = program.args;

const python = process.env.PAGE_CANARY_PYTHON ?? ownPython();
await prepare(corpus);
for (const [stage, samples] of Object.entries(STAGE_SAMPLES)) {
  const folder = join(WORK_FOLDER, `stage${stage}`);
  run(python, '-u', join(import.meta.dirname, 'train_encoder.py'), WORK_FOLDER, stage);
  writeFileSync(join(folder, 'first-pass.bin'), fitLinear(samples.flatMap(readSamples)));
  await calibrate(corpus, folder);
}
cpSync(join(WORK_FOLDER, 'stage2'), SHIPPED_DETECTOR, { recursive: true });
writeFileSync(join(SHIPPED_DETECTOR, 'sentences.bin'), await fitSentences(corpus));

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
