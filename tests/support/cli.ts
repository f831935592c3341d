import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const PROGRAM = resolve(manifest.bin['page-canary']);

export const newFolder = () => mkdtempSync(join(tmpdir(), 'page-canary-'));

export function fileOf(content, name = 'input', folder = newFolder()) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Runs the built command line with a home folder of its own. */
export function run(args, { input = '', home = newFolder(), env = {}, cwd, program = PROGRAM } = {}) {
  return new Promise((done) => {
    const options = {
      env: { PATH: process.env.PATH, HOME: home, USERPROFILE: home, PAGE_CANARY_IDLE_SECONDS: '4', ...env },
      cwd,
      maxBuffer: 1e8,
    };
    const child = execFile(process.execPath, [program, ...args], options, (_, stdout, stderr) =>
      done({ stdout, stderr, status: child.exitCode }),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}

export const jsonLines = (output) =>
  output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
