import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../schema/config';
import { refuseMisread } from '../../text/files';
import { type ConfigFlags, readConfiguration } from '../configuration';
import { readText } from '../input';
import { writeWhole } from '../write-whole';
import { ownCommand } from './own-command';

const EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'];
const TIMEOUT_SECONDS = 120;
/** Ours under any name or path that an install may have written. */
const OUR_COMMAND = /(?:^|[\s\\/])(?:page-canary|\.output[\\/]cli[\\/]main\.js)['"]? hook(?: |$)/;

const groupSchema = z.looseObject({ hooks: z.array(z.looseObject({ command: z.string().optional() })).optional() });
const fileSchema = z.looseObject({ hooks: z.record(z.string(), z.array(groupSchema)).optional() });
type ClaudeSettings = z.infer<typeof fileSchema>;

interface InstallFlags extends Pick<ConfigFlags, 'config' | 'set' | 'rules'> {
  local?: boolean;
}

export async function installHook(project: string, flags: InstallFlags): Promise<string> {
  await readConfiguration(flags);
  const { config, set = [], rules = [] } = flags;
  const options = [
    ...(config ? ['--config', resolve(config)] : []),
    ...set.flatMap((pair) => ['--set', pair]),
    ...rules.flatMap((path) => ['--rules', resolve(path)]),
  ];
  const command = ownCommand('hook', ...options);
  const group = {
    matcher: '*',
    hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }],
  };
  const path = await edit(project, flags, (settings) => {
    removeOurs(settings);
    settings.hooks ??= {};
    for (const event of EVENTS) settings.hooks[event] = [...(settings.hooks[event] ?? []), group];
    return true;
  });
  const caution =
    !flags.local && /[\\/]/.test(command)
      ? ' It names paths on this machine: if others share that file, use --local.'
      : '';
  return `Installed the hook in ${path}. It applies to new Claude Code sessions.${caution}`;
}

/** Without `local`, from both of a project's files, so that none stays active unnoticed. */
export async function uninstallHook(project: string, flags: InstallFlags): Promise<string> {
  const removed: string[] = [];
  for (const local of flags.local ? [true] : [false, true]) {
    let wasThere = false;
    const path = await edit(project, { local }, (settings) => {
      wasThere = removeOurs(settings);
      return wasThere;
    });
    if (wasThere) removed.push(path);
  }
  return removed.length > 0 ? `Removed the hook from ${removed.join(' and ')}.` : 'The hook was not installed there.';
}

async function edit(
  project: string,
  { local }: InstallFlags,
  change: (settings: ClaudeSettings) => boolean,
): Promise<string> {
  if (!statSync(project, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${project} is not a folder. Check the path.`);
  const path = join(project, '.claude', local ? 'settings.local.json' : 'settings.json');
  const text = (existsSync(path) ? refuseMisread(await readText(path), path).trim() : '') || '{}';
  parseJson(text, fileSchema, path);
  // The checked copy has its keys in another order.
  const settings: ClaudeSettings = JSON.parse(text);
  if (change(settings)) await writeWhole(path, `${JSON.stringify(settings, null, /^[ \t]+/m.exec(text)?.[0] ?? 2)}\n`);
  return path;
}

/** Takes out our handlers, and the groups and lists that held nothing else. */
function removeOurs(settings: ClaudeSettings): boolean {
  const { hooks = {} } = settings;
  const isOurs = ({ command = '' }: { command?: string }): boolean => OUR_COMMAND.test(command);
  const ourEvents = Object.entries(hooks).filter(([, groups]) => groups.some((group) => group.hooks?.some(isOurs)));
  for (const [event, groups] of ourEvents) {
    const kept = groups.filter((group) => !(group.hooks?.length && group.hooks.every(isOurs)));
    for (const group of kept) group.hooks &&= group.hooks.filter((handler) => !isOurs(handler));
    if (kept.length > 0) hooks[event] = kept;
    else delete hooks[event];
  }
  if (ourEvents.length > 0 && Object.keys(hooks).length === 0) delete settings.hooks;
  return ourEvents.length > 0;
}
