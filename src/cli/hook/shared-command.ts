import { realpathSync } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { quoted } from '../own-command';
import { statePath } from '../state';
import { writeWhole } from '../write-whole';

/** Copilot denies every call whose hook fails, so a colleague who has not installed Page Canary must get a success. `sed d` drains the event. */
const PREAMBLE =
  'PATH="$PATH:node_modules/.bin:$HOME/.local/state/page-canary/bin"; hash page-canary || exec sed d; exec ';

/** A command for a file that others share. It has no path of this machine. */
export function sharedCommand(words: readonly string[]): string {
  return `${process.platform === 'win32' ? '' : PREAMBLE}page-canary ${words.map(quoted).join(' ')}`;
}

export function withoutPreamble(command: string): string {
  return command.replace(PREAMBLE, '');
}

export function forPowerShell(command: string): string {
  const own = withoutPreamble(command);
  return own.startsWith('page-canary') ? `if (Get-Command page-canary -ErrorAction Ignore) { ${own} }` : own;
}

/** Lets a shared command find this copy of the program, where none is installed by name. */
export async function writeLauncher(): Promise<void> {
  const [path, program] = [statePath('bin', 'page-canary'), quoted(realpathSync(process.argv[1] ?? ''))];
  await writeWhole(
    path,
    `#!/bin/sh\ntest -f ${program} || { echo 'Page Canary has moved. Install its hook again.' >&2; exec sed d; }\nexec node ${program} "$@"\n`,
  );
  await chmod(path, 0o700);
}
