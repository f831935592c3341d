import { homedir } from 'node:os';
import { join } from 'node:path';

/** A path in the folder where the command line keeps what it must remember. */
export function statePath(...parts: string[]): string {
  return join(homedir(), '.local/state/page-canary', ...parts);
}
