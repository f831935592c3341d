import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import * as z from 'zod';
import { connectIn, privateFolder, socketName, type Workload } from './address';
import { serveModels } from './models';

const IDLE_SECONDS = z.coerce.number().positive().catch(300).parse(process.env.PAGE_CANARY_IDLE_SECONDS);
/** Its clients stay connected for as long as they run. */
const MODELS_IDLE_SECONDS = 2;
const BEAT_MS = 1000;

const requestSchema = z.object({
  input: z.string(),
  flags: z.looseObject({}),
  cwd: z.string(),
  env: z.record(z.string(), z.string()),
});

/** Answers its clients until it has been idle a while. */
export async function serveResident(workload: Workload): Promise<void> {
  const folder = privateFolder();
  process.chdir(folder);
  const name = socketName(workload);
  const probe = connectIn(folder, workload);
  // Parallel calls each start one. The socket of one that has died is taken over.
  const refusal = await once(probe, 'connect').then(
    () => undefined,
    ({ code }: NodeJS.ErrnoException) => code,
  );
  probe.destroy();
  if (!refusal) return;
  if (refusal === 'ECONNREFUSED') rmSync(name, { force: true });

  const waiting = new Set<Socket>();
  let lastUsed = Date.now();
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    waiting.add(socket);
    void (workload === 'models' ? serveModels : serveHook)(socket).finally(() => {
      waiting.delete(socket);
      lastUsed = Date.now();
    });
  });
  if (
    await once(server.listen(name), 'listening').then(
      () => false,
      () => true,
    )
  )
    return;
  const idleSeconds = workload === 'models' ? MODELS_IDLE_SECONDS : IDLE_SECONDS;
  const { ino } = statSync(name);
  setInterval(() => {
    for (const socket of waiting) socket.write(' ');
    const isReachable = statSync(name, { throwIfNoEntry: false })?.ino === ino;
    if (waiting.size > 0 || (isReachable && Date.now() - lastUsed < idleSeconds * 1000)) return;
    if (isReachable) rmSync(name);
    process.exit();
  }, BEAT_MS);
}

/** Whatever goes wrong, the caller gets no answer and screens by itself. */
async function serveHook(socket: Socket): Promise<void> {
  const chunks: Buffer[] = [];
  socket.on('data', (chunk) => chunks.push(chunk)).on('error', () => undefined);
  try {
    await once(socket, 'end');
    const { answer } = await import('../hook/answer');
    const output = await answer(requestSchema.parse(JSON.parse(String(Buffer.concat(chunks)))));
    socket.end(JSON.stringify(output));
  } catch {
    socket.destroy();
  }
}
