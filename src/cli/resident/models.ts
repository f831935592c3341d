import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import * as z from 'zod';
import { type Infer, TASKS } from '../../models/tasks';
import { inferHere } from '../../screener/node-models';
import { answerTo, Pending } from '../../screener/pending';
import { parsed } from '../json';
import { socketTo } from './client';

// One process holds the encoders for the hook, each proxy and the command. They send it a line of JSON for each text.

const requestSchema = z.object({ id: z.int(), task: z.enum(TASKS), text: z.string() });
const answerSchema = z.object({
  id: z.int(),
  value: z.array(z.number()).optional(),
  error: z.object({ name: z.string(), message: z.string() }).optional(),
});

// Only the hottest WASM is worth optimising. By default the compiler takes 150 MB, and delays our exit by most of a second.
setFlagsFromString('--wasm-tiering-budget=300000000');

/** A process that was killed accepts connections for a moment longer. */
const DYING_MS = 300;
const LOST = new Error('The resident has gone.');

/** For a process that runs long. */
export const inferInResident = through(() => socketTo('models'));
/** For one that does not, and would only wait for a resident to start. */
export const inferInAnyResident = through(() => socketTo('models', false));

/** A connection that was lost is made once more. After that the encoders run here. */
function through(connect: () => Promise<Socket>): Infer {
  let remote: Promise<Infer> | undefined;
  const open = (): Promise<Infer> => connect().then(inferOn, () => inferHere);
  return async (task, text) => {
    remote ??= open();
    const first = remote;
    return (await first)(task, text)
      .catch(
        ifLost(async () => {
          if (remote === first) remote = sleep(DYING_MS).then(open);
          return (await (remote ?? first))(task, text);
        }),
      )
      .catch(ifLost(() => inferHere(task, text)));
  };
}

function ifLost<T>(retry: () => Promise<T>): (error: unknown) => Promise<T> {
  return (error) => (error === LOST ? retry() : Promise.reject(error));
}

function inferOn(socket: Socket): Infer {
  const pending = new Pending<number[]>(socket);
  socket.on('close', () => pending.failAll(LOST));
  onLines(socket, answerSchema, (answer) => pending.settle(answer));
  return async (task, text) =>
    socket.destroyed
      ? Promise.reject(LOST)
      : pending.ask((id) => socket.write(`${JSON.stringify({ id, task, text })}\n`));
}

/** Resolves when the client has gone. */
export function serveModels(socket: Socket): Promise<unknown> {
  onLines(socket, requestSchema, async ({ id, task, text }) =>
    socket.write(`${JSON.stringify(await answerTo(id, inferHere(task, text)))}\n`),
  );
  return new Promise((resolve) => socket.on('end', () => socket.destroy()).on('close', resolve));
}

function onLines<T>(socket: Socket, schema: z.ZodType<T>, use: (message: T) => unknown): void {
  createInterface({ input: socket })
    .on('error', () => socket.destroy())
    .on('line', (line) => {
      const { data } = schema.safeParse(parsed(line));
      if (data) use(data);
      else socket.destroy();
    });
}
