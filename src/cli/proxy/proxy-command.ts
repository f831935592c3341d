import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { installedScreener } from '../../screener/node';
import { type ConfigFlags, readConfiguration } from '../configuration';
import { type Line, linesOf, tooLongAnswer } from '../lines';
import { Calls } from './calls';
import { screenMessage } from './messages';

/** A process that the server started may keep its output open. */
const LAST_WORDS_MS = 500;

/** Relays an MCP server's standard streams, screening all that it says, in order. Ends with the server's status. */
export async function proxyCommand([command = '', ...args]: string[], flags: ConfigFlags): Promise<never> {
  const screener = installedScreener(await readConfiguration(flags));
  const server = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const { stdin, stdout } = server as typeof server & { stdin: NodeJS.WritableStream; stdout: AsyncIterable<Buffer> };
  await once(server, 'spawn').catch((error: Error) => {
    throw new Error(`"${command}" could not be started (${error.message}). Check the command after "--".`);
  });
  const exit = once(server, 'exit') as Promise<[number | null, NodeJS.Signals]>;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => server.kill(signal));
  process.on('exit', () => server.kill());
  stdin.on('error', () => undefined);

  const calls = new Calls();
  // A filesystem server is told its project's folder, and may be started from anywhere.
  const folders = args.filter((word) => existsSync(word) && statSync(word).isDirectory());
  const session = { screener, calls, roots: [...folders, '.'].map((folder) => resolve(folder)) };
  void each(linesOf(process.stdin), async (line) => {
    const refusal = line.bytes ? await calls.noteRequest(String(line.bytes)) : tooLongAnswer(line.id);
    if (refusal) process.stdout.write(refusal);
    else if (line.bytes) stdin.write(line.bytes);
  }).then(() => stdin.end());

  let relayed: Promise<unknown> = Promise.resolve();
  const relay = async (line: Line): Promise<void> => {
    const output = line.bytes
      ? ((await screenMessage(String(line.bytes), session)) ?? line.bytes)
      : tooLongAnswer(line.id);
    await new Promise((written) => process.stdout.write(output, written));
  };
  const heard = each(linesOf(stdout), (line) => {
    relayed = relayed.then(() => relay(line));
  });
  void screener.warmUp();

  const [status, signal] = await exit;
  await Promise.race([heard, sleep(LAST_WORDS_MS)]);
  await relayed;
  process.exit(status ?? 128 + constants.signals[signal]);
}

async function each<T>(items: AsyncIterable<T>, use: (item: T) => unknown): Promise<void> {
  for await (const item of items) await use(item);
}
