import { existsSync, readFileSync, statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { INSTALLED } from '../../screener/model-files';
import { readConfiguration } from '../configuration';
import { ownCommand, ownWords } from '../own-command';
import { writeWhole } from '../write-whole';
import type { Agent } from './agent';
import { AGENTS, agentNamed } from './agents';
import type { HookFlags } from './request';
import { chainNote, edit, handlersOf, removeOurs, runsOurs } from './settings-file';
import { sharedCommand, writeLauncher } from './shared-command';

interface InstallFlags extends HookFlags {
  local?: boolean;
  user?: boolean;
}

/** A project's file that others share, its file that they do not, or the user's own for all projects. */
type Level = 'shared' | 'local' | 'user';

const PI_FILES = { file: '.pi/extensions/page-canary.ts', userFile: '.pi/agent/extensions/page-canary.ts' };

export async function installHook(project: string, flags: InstallFlags): Promise<string> {
  await readConfiguration(flags);
  const { config, set = [], rules = [] } = flags;
  const agent = agentNamed(flags.agent ?? 'claude');
  const { name, settings } = agent;
  const level = levelOf(flags);
  const path = fileOf(agent, level, project);
  if (!path) throw new Error(`${name} has no local settings. Leave out --local, or use --user.`);
  const placed = (given: string): string => (level === 'shared' ? relative(project, given) : resolve(given));
  // An agent that other agents read the file of is known by its events.
  const named = Object.keys(AGENTS).filter((key) => AGENTS[key] === agent && !/claude|copilot|vscode/.test(key));
  const words = [
    'hook',
    ...named.flatMap((key) => ['--agent', key]),
    ...(config ? ['--config', placed(config)] : []),
    ...set.flatMap((pair) => ['--set', pair]),
    ...rules.flatMap((given) => ['--rules', placed(given)]),
  ];
  const command = level === 'shared' ? sharedCommand(words) : ownCommand(...words);
  if (level === 'shared' && ownWords()[0] !== 'page-canary') {
    if (process.platform === 'win32') throw new Error('Install page-canary globally first, or use --user.');
    await writeLauncher();
  }
  const notes = [level !== 'user' || name === 'Codex' ? agent.caution : undefined];
  if (!settings) await writePiExtension(path, level === 'user' ? ownWords(...words) : [...shell(), command]);
  else
    await edit(path, (file) => {
      removeOurs(file);
      if (settings.version) file.version ??= settings.version;
      file.hooks ??= {};
      notes.push(chainNote(file, path).trim());
      for (const event of settings.events) {
        const entries = file.hooks[event] ?? [];
        if (!entries.flatMap(handlersOf).some(runsOurs))
          file.hooks[event] = [...entries, { ...settings.entryFor(command) }];
      }
      return true;
    });
  if (level === 'shared') {
    notes.push('Others who share that file are protected only once they have installed Page Canary.');
    if (words.some((word) => word.startsWith('..')))
      notes.push('It names a file outside the project, which they will not have.');
  }
  return [`Installed the hook in ${path}. It applies to new ${name} sessions.`, ...notes].filter(Boolean).join(' ');
}

/** From every file that the flags do not rule out, so that none stays active unnoticed. */
export async function uninstallHook(project: string, flags: InstallFlags): Promise<string> {
  const agents = flags.agent ? [agentNamed(flags.agent)] : Object.values(AGENTS);
  const levels: Level[] = levelOf(flags) === 'shared' ? ['local', 'shared'] : [levelOf(flags)];
  const removed: string[] = [];
  let chained = '';
  for (const path of new Set(
    agents.flatMap((agent) => levels.flatMap((level) => fileOf(agent, level, project) ?? [])),
  )) {
    if (!hasHook(path)) continue;
    if (path.endsWith('.ts')) await rm(path);
    const wasThere =
      path.endsWith('.ts') ||
      (await edit(path, (file) => {
        chained += chainNote(file, path);
        return removeOurs(file);
      }));
    if (wasThere) removed.push(path);
  }
  if (removed.length > 0) return `Removed the hook from ${removed.join(' and ')}.${chained}`;
  return chained ? `Nothing was removed.${chained}` : 'The hook was not installed there.';
}

/** A line for each file that runs the hook in a project. */
export function installedHooks(project: string): string[] {
  const found = new Map<string, string[]>();
  for (const agent of Object.values(AGENTS))
    for (const path of (['user', 'shared', 'local'] as const).flatMap(
      (level) => fileOf(agent, level, resolve(project)) ?? [],
    ))
      if (hasHook(path)) found.set(path, [...new Set([...(found.get(path) ?? []), agent.name])]);
  return [...found].map(([path, names]) => `${names.join(' and ')}, in ${path}`);
}

function hasHook(path: string): boolean {
  return (
    existsSync(path) && runsOurs({ command: readFileSync(path, 'utf8').replace(/\\?"/g, ' ').replace(/ +/g, ' ') })
  );
}

function levelOf({ local, user }: InstallFlags): Level {
  if (local && user) throw new Error('Give only one of --local and --user.');
  return user ? 'user' : local ? 'local' : 'shared';
}

function fileOf({ settings }: Agent, level: Level, project: string): string | undefined {
  if (!statSync(project, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${project} is not a folder. Check the path.`);
  const { file, userFile = file } = settings ?? PI_FILES;
  if (level === 'user') return join(homedir(), userFile);
  return level === 'shared' ? join(project, file) : settings?.localFile && join(project, settings.localFile);
}

function shell(): string[] {
  return process.platform === 'win32' ? ['cmd', '/c'] : ['sh', '-c'];
}

async function writePiExtension(path: string, command: string[]): Promise<void> {
  const source = await readFile(join(INSTALLED, 'pi-extension.js'), 'utf8');
  await writeWhole(
    path,
    `// Written by "page-canary hook install --agent pi".\n${source}export default (pi) => extend(pi, ${JSON.stringify(command)});\n`,
  );
}
