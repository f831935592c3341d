import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installedScreener } from '../../screener/node';
import { type ConfigFlags, readConfiguration, untrustedNote } from '../configuration';
import { gateIdOf } from '../guard/gates';
import { type Line, linesOf, tooLongAnswer } from '../lines';
import { complain } from '../output';
import { inferInResident } from '../resident/models';
import { Calls } from './calls';
import { type Connection, screenMessage } from './messages';
import { Requests } from './requests';
import { startServer } from './server';

/** A process that the server started may keep its output open. */
const LAST_WORDS_MS = 500;

/** Relays between a client and an MCP server, screening all that the server says, in order. Ends with the server's status. */
export async function proxyCommand(
  command: string[],
  flags: ConfigFlags & { url?: string; header?: string[] },
): Promise<never> {
  const { url, header = [] } = flags;
  if ((url === undefined) === (command.length === 0))
    throw new Error('Give either the server\'s command after "--", or --url.');
  if (header.length > 0 && !url) throw new Error('--header is for a server that is named with --url.');
  const configuration = await readConfiguration(flags);
  const screener = installedScreener(configuration, { infer: inferInResident });
  const note = untrustedNote(configuration);
  if (note) complain(note);
  const server =
    url === undefined ? await startServer(command) : await (await import('./remote-server')).connectTo(url, header);

  // A filesystem server is told its project's folder, and may be started from anywhere.
  const folders = command.slice(1).filter((word) => existsSync(word) && statSync(word).isDirectory());
  const connection: Connection = {
    screener,
    calls: new Calls(),
    scope: { by: 'proxy', session: gateIdOf(randomUUID()), project: process.cwd(), server: server.name },
    // A remote server's files are never this project's.
    roots: url ? [] : [...folders, '.'].map((folder) => resolve(folder)),
  };
  const requests = new Requests(connection, server.send, (line) => process.stdout.write(line));
  void each(linesOf(process.stdin), (line) =>
    line.bytes ? requests.receive(line.bytes) : process.stdout.write(tooLongAnswer(line.id)),
  ).then(server.end);

  let relayed: Promise<unknown> = Promise.resolve();
  const relay = async (line: Line): Promise<void> => {
    const output = line.bytes
      ? ((await screenMessage(String(line.bytes), connection)) ?? line.bytes)
      : tooLongAnswer(line.id);
    await new Promise((written) => process.stdout.write(output, written));
  };
  const heard = each(server.lines, (line) => {
    relayed = relayed.then(() => relay(line));
  });

  const exitCode = await server.exitCode;
  await Promise.race([heard, sleep(LAST_WORDS_MS)]);
  await relayed;
  process.exit(exitCode);
}

async function each<T>(items: AsyncIterable<T>, use: (item: T) => unknown): Promise<void> {
  for await (const item of items) await use(item);
}
