import { execFileSync } from 'node:child_process';
import { type Command, lineOf, valuesOf, wholePath } from '../shell/command';
import { filesChangedBy } from './settings';

const REDIRECTS =
  /\bremote\.[^. ]+\.(?:push)?url[ =]\S|\burl\.\S+\.(?:push)?insteadof[ =]\S|\bremote\.pushdefault[ =]\S/i;

export function isGitConfig(path: string): boolean {
  return /(?:^|[\\/])\.git[\\/]config$/.test(path);
}

export function remoteAddedBy(command: Command): string[] {
  const [verb, action, ...names] = wordsOf(command);
  return verb !== 'remote' ? [] : action === 'add' ? names.slice(0, 1) : action === 'rename' ? names.slice(1, 2) : [];
}

/** Also a change to where pushes go. `added` are the remotes that the agent has added. */
export function pushesToNewRemote(command: Command, added: readonly string[]): boolean {
  const line = lineOf(command);
  if (/^gh repo create .*--push/.test(line) || filesChangedBy(command).some(isGitConfig)) return true;
  const words = wordsOf(command);
  const [verb, action] = words;
  if (command.program === 'git' && verb !== 'commit' && REDIRECTS.test(line)) return true;
  if (verb === 'remote') return action === 'set-url';
  const at = verb === 'subtree' || verb === 'lfs' ? 1 : 0;
  if (!/^(?:push|send-pack)$/.test(words[at] ?? '')) return false;
  const remote = valuesOf(command, /^--repo$/)[0] ?? words[at + 1] ?? 'origin';
  if (added.includes(remote)) return true;
  return remote !== 'origin' && !remotesIn(wholePath(command, valuesOf(command, /^-C$/)[0] ?? '.')).includes(remote);
}

/** Git's verb and its operands. */
function wordsOf({ program, args }: Command): string[] {
  const takesValue = /^(?:-[CcoP]|--git-dir|--work-tree|--prefix|--push-option)$/;
  return program === 'git'
    ? args.filter((word, at) => !word.startsWith('-') && !takesValue.test(args[at - 1] ?? ''))
    : [];
}

function remotesIn(folder: string): string[] {
  try {
    return execFileSync('git', ['-C', folder, 'remote'], { encoding: 'utf8', stdio: 'pipe' }).split('\n');
  } catch {
    return [];
  }
}
