import { once } from 'node:events';
import { constants } from 'node:os';
import spawn from 'cross-spawn';
import { type Line, linesOf } from '../lines';

/** The server behind the proxy, whatever its transport. */
export interface Server {
  /** For the log. It holds no key. */
  name: string;
  send(line: Buffer): void;
  /** Says that the client has no more to send. */
  end(): void;
  lines: AsyncIterable<Line>;
  exitCode: Promise<number>;
}

/** A package, an image or a script. Any other argument may be a key. */
const PACKAGE = /^(?!-)[a-z@/._-]+(?:@[\d.]+)?$/;

export async function startServer([command = '', ...args]: readonly string[]): Promise<Server> {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const { stdin, stdout } = child as typeof child & { stdin: NodeJS.WritableStream; stdout: AsyncIterable<Buffer> };
  await once(child, 'spawn').catch((error: Error) => {
    throw new Error(`"${command}" could not be started (${error.message}). Check the command after "--".`);
  });
  const exit = once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  process.on('exit', () => child.kill());
  stdin.on('error', () => undefined);
  return {
    name: [
      command,
      ...args
        .slice(0, 2)
        .filter((word, at) => PACKAGE.test(word) && !/^-(?!y$|m$)/.test(args[at - 1] ?? ''))
        .slice(0, 1),
    ].join(' '),
    send: (line) => stdin.write(line),
    end: () => stdin.end(),
    lines: linesOf(stdout),
    exitCode: exit.then(([status, signal]) => status ?? 128 + constants.signals[signal]),
  };
}
