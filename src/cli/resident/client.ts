import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDocument } from '../../text/paths';
import type { HookRequest } from '../hook/request';
import { connectIn, privateFolder, type Workload } from './address';

const MAX_USUAL_CHARACTERS = 300_000;
const START_MS = 3000;
/** A resident that is at work sends a space every second. */
const SILENCE_MS = 8000;

/** The resident's answer, once it has been started if need be. Nothing when the caller must answer by itself. */
export async function askResident(request: HookRequest): Promise<string | undefined> {
  try {
    const isHeavy = request.input.length > MAX_USUAL_CHARACTERS || namesDocument(request.input);
    const socket = await socketTo(isHeavy ? 'heavy' : 'usual');
    socket.end(JSON.stringify(request));
    return JSON.parse(await text(socket));
  } catch {
    return undefined;
  }
}

/** Rejects where there is no such resident to be had. */
export async function socketTo(workload: Workload, mayStart = true): Promise<Socket> {
  if (process.env.PAGE_CANARY_IDLE_SECONDS === '0') throw new Error('Residents are switched off.');
  const folder = privateFolder(mayStart);
  const socket = await connected(folder, workload).catch((error) =>
    mayStart ? started(folder, workload) : Promise.reject(error),
  );
  return socket.setTimeout(SILENCE_MS, () => socket.destroy(new Error('The resident has stalled.')));
}

/** By the tool's input alone: a listing may name documents too. */
function namesDocument(event: string): boolean {
  const input = /"tool_?(?:input|Args)":\s*"?\{[^{}]*/.exec(event)?.[0] ?? '';
  return input.split(/[\s'";|&\\]/).some(isDocument);
}

async function connected(folder: string, workload: Workload): Promise<Socket> {
  const socket = connectIn(folder, workload);
  await once(socket, 'connect');
  return socket;
}

async function started(folder: string, workload: Workload): Promise<Socket> {
  const { HOME, PATH, PAGE_CANARY_IDLE_SECONDS } = process.env;
  const resident = spawn(process.execPath, [process.argv[1] ?? '', 'hook', 'resident', workload], {
    cwd: folder,
    env: { HOME, PATH, PAGE_CANARY_IDLE_SECONDS },
    detached: true,
    stdio: 'ignore',
  });
  resident.on('error', () => undefined).unref();
  for (const until = Date.now() + START_MS; Date.now() < until && !resident.exitCode; await sleep(15)) {
    const socket = await connected(folder, workload).catch(() => undefined);
    if (socket) return socket;
  }
  return connected(folder, workload);
}
