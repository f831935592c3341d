import { createHash } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { statePath } from '../state';

const OWNER_ONLY = 0o700;

/** The resident's folder, which only this user can enter. It throws where that cannot be had. */
export function privateFolder(mayCreate = true): string {
  const folder = statePath('run');
  if (mayCreate) mkdirSync(folder, { recursive: true, mode: OWNER_ONLY });
  const { uid, mode } = statSync(folder);
  if (uid !== process.getuid?.() || (mode & 0o777) !== OWNER_ONLY) throw new Error(`${folder} is open to other users.`);
  return folder;
}

/** Parsing a document or a long result blocks a process, so the hook gives those one to themselves. One more runs the models for all. */
export type Workload = 'usual' | 'heavy' | 'models';

/** Each build of each install has residents of its own. */
export function socketName(workload: Workload): string {
  const { ino, mtimeMs } = statSync(process.argv[1] ?? '');
  return `${createHash('sha256').update(`${ino} ${mtimeMs} ${workload}`).digest('hex').slice(0, 16)}.sock`;
}

/** A socket's path may be only about a hundred bytes long, so a longer one is named from inside its folder. */
export function connectIn(folder: string, workload: Workload): Socket {
  const path = join(folder, socketName(workload));
  if (Buffer.byteLength(path) < 100) return connect(path);
  const before = process.cwd();
  process.chdir(folder);
  try {
    return connect(`./${socketName(workload)}`);
  } finally {
    process.chdir(before);
  }
}
