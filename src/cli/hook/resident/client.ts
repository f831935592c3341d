import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HookRequest } from '../request';
import { connectIn, privateFolder } from './address';

const START_MS = 3000;
/** A resident that is at work sends a space every second. */
const SILENCE_MS = 8000;

/** The resident's answer, once it has been started if need be. Nothing when the caller must answer by itself. */
export async function askResident(request: HookRequest): Promise<string | undefined> {
  if (process.env.PAGE_CANARY_IDLE_SECONDS === '0') return undefined;
  try {
    const folder = privateFolder();
    const socket = await connected(folder).catch(() => started(folder));
    socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('The resident has stalled.')));
    socket.end(JSON.stringify(request));
    return JSON.parse(await text(socket));
  } catch {
    return undefined;
  }
}

async function connected(folder: string): Promise<Socket> {
  const socket = connectIn(folder);
  await once(socket, 'connect');
  return socket;
}

async function started(folder: string): Promise<Socket> {
  const { HOME, PATH, PAGE_CANARY_IDLE_SECONDS } = process.env;
  const resident = spawn(process.execPath, [process.argv[1] ?? '', 'hook', 'resident'], {
    cwd: folder,
    env: { HOME, PATH, PAGE_CANARY_IDLE_SECONDS },
    detached: true,
    stdio: 'ignore',
  });
  resident.on('error', () => undefined).unref();
  for (const until = Date.now() + START_MS; Date.now() < until && !resident.exitCode; await sleep(15)) {
    const socket = await connected(folder).catch(() => undefined);
    if (socket) return socket;
  }
  return connected(folder);
}
