import { existsSync, statSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type JSONPath, modify, stripComments } from 'jsonc-parser';
import { parse } from 'shell-quote';
import * as z from 'zod';
import { isObject, parseJson } from '../../schema/config';
import { INSTALLED } from '../../screener/node';
import { refuseMisread } from '../../text/files';
import { readConfiguration } from '../configuration';
import { readText } from '../input';
import { writeWhole } from '../write-whole';
import { AGENTS, agentNamed } from './agents';
import { ownCommand, ownWords } from './own-command';
import type { HookFlags } from './request';

/** Ours under any name or path that an install may have written. */
const OUR_COMMAND = /(?:^|[\s\\/;&|])(?:page-canary|\.output[\\/]cli[\\/]main\.js)['"]? hook(?![\w-])/;
const PI_EXTENSION = '.pi/extensions/page-canary.ts';
const AFTERWARDS: Record<string, string> = { Codex: ' Trust it there once, with /hooks.' };

const handlerSchema = z.looseObject({ command: z.string().optional() });
/** A handler, or a group of them. */
const entrySchema = handlerSchema.extend({ hooks: z.array(handlerSchema).optional() });
const fileSchema = z.looseObject({ hooks: z.record(z.string(), z.array(entrySchema)).optional() });
type Handler = z.infer<typeof handlerSchema>;
type HookFile = z.infer<typeof fileSchema>;

interface InstallFlags extends HookFlags {
  local?: boolean;
}

export async function installHook(project: string, flags: InstallFlags): Promise<string> {
  await readConfiguration(flags);
  const { config, set = [], rules = [], local } = flags;
  const agent = agentNamed(flags.agent ?? 'claude');
  const { name, settings } = agent;
  if (local && !settings?.localFile) throw new Error(`${name} has no local settings. Leave out --local.`);
  // An agent that other agents read the file of is known by its events.
  const named = Object.keys(AGENTS).filter((key) => AGENTS[key] === agent && !/claude|copilot|vscode/.test(key));
  const words = [
    'hook',
    ...named.flatMap((key) => ['--agent', key]),
    ...(config ? ['--config', resolve(config)] : []),
    ...set.flatMap((pair) => ['--set', pair]),
    ...rules.flatMap((path) => ['--rules', resolve(path)]),
  ];
  const command = ownCommand(...words);
  const path = pathIn(project, (local ? settings?.localFile : settings?.file) ?? PI_EXTENSION);
  let chained = '';
  if (!settings) await writePiExtension(path, ownWords(...words));
  else
    await edit(path, (file) => {
      removeOurs(file);
      if (settings.version) file.version ??= settings.version;
      file.hooks ??= {};
      chained = chainNote(file, path);
      for (const event of settings.events) {
        const entries = file.hooks[event] ?? [];
        if (!entries.flatMap(handlersOf).some(runsOurs))
          file.hooks[event] = [...entries, { ...settings.entryFor(command) }];
      }
      return true;
    });
  const remedy = settings?.localFile ? 'use --local' : 'install page-canary globally first';
  const caution =
    !local && /[\\/]/.test(command) ? ` It names paths on this machine: if others share that file, ${remedy}.` : '';
  return `Installed the hook in ${path}. It applies to new ${name} sessions.${AFTERWARDS[name] ?? ''}${caution}${chained}`;
}

/** From every file of the project that the flags do not rule out, so that none stays active unnoticed. */
export async function uninstallHook(project: string, { agent, local }: InstallFlags): Promise<string> {
  const agents = agent ? [agentNamed(agent)] : Object.values(AGENTS);
  const files = agents.flatMap(({ settings }) =>
    [settings?.localFile ?? [], local ? [] : (settings?.file ?? PI_EXTENSION)].flat(),
  );
  const removed: string[] = [];
  let chained = '';
  for (const path of new Set(files.map((file) => pathIn(project, file)))) {
    if (!existsSync(path) || !(await readFile(path, 'utf8')).includes('hook')) continue;
    if (path.endsWith('.ts')) await rm(path);
    const wasThere =
      path.endsWith('.ts') ||
      (await edit(path, (file) => {
        chained += chainNote(file, path);
        return removeOurs(file);
      }));
    if (wasThere) removed.push(path);
  }
  return (
    (removed.length > 0
      ? `Removed the hook from ${removed.join(' and ')}.`
      : chained
        ? 'Nothing was removed.'
        : 'The hook was not installed there.') + chained
  );
}

function pathIn(project: string, file: string): string {
  if (!statSync(project, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${project} is not a folder. Check the path.`);
  return join(project, file);
}

async function writePiExtension(path: string, command: string[]): Promise<void> {
  const source = await readFile(join(INSTALLED, 'pi-extension.js'), 'utf8');
  await writeWhole(
    path,
    `// Written by "page-canary hook install --agent pi".\n${source}export default (pi) => extend(pi, ${JSON.stringify(command)});\n`,
  );
}

async function edit(path: string, change: (file: HookFile) => boolean): Promise<boolean> {
  const text = (existsSync(path) ? refuseMisread(await readText(path), path).trim() : '') || '{}';
  // Gemini allows comments.
  const bare = stripComments(text, ' ');
  parseJson(bare, fileSchema, path);
  // The checked copy has its keys in another order.
  const file: HookFile = JSON.parse(bare);
  if (!change(file)) return false;
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent[0] === ' ' ? indent.length : 4 };
  const edited = differences(JSON.parse(bare), file).reduce(
    (json, [at, value]) => applyEdits(json, modify(json, at, value, { formattingOptions })),
    text,
  );
  if (/^\{\s*(?:"version": 1\s*)?\}$/.test(edited)) await rm(path);
  else await writeWhole(path, `${edited}\n`);
  return true;
}

/** The smallest values to set, so that the comments beside the others stay. */
function differences(before: unknown, after: unknown, at: JSONPath = []): [JSONPath, unknown][] {
  if (isDeepStrictEqual(before, after)) return [];
  if (Array.isArray(after))
    return isDeepStrictEqual(before, after.slice(0, -1)) ? [[[...at, -1], after.at(-1)]] : [[at, after]];
  if (!isObject(before) || !isObject(after)) return [[at, after]];
  return Object.keys({ ...before, ...after }).flatMap((key) => differences(before[key], after[key], [...at, key]));
}

/** Takes out our handlers, and the groups and lists that held nothing else. */
function removeOurs(file: HookFile): boolean {
  const { hooks = {} } = file;
  const ourEvents = Object.entries(hooks).filter(([, entries]) => entries.flatMap(handlersOf).some(isOnlyOurs));
  for (const [event, entries] of ourEvents) {
    const kept = entries.filter((entry) => handlersOf(entry).length === 0 || !handlersOf(entry).every(isOnlyOurs));
    for (const entry of kept) entry.hooks &&= entry.hooks.filter((handler) => !isOnlyOurs(handler));
    if (kept.length > 0) hooks[event] = kept;
    else delete hooks[event];
  }
  if (ourEvents.length > 0 && Object.keys(hooks).length === 0) delete file.hooks;
  return ourEvents.length > 0;
}

function chainNote({ hooks = {} }: HookFile, path: string): string {
  const isChained = Object.values(hooks)
    .flat()
    .flatMap(handlersOf)
    .some((handler) => runsOurs(handler) && !isOnlyOurs(handler));
  return isChained ? ` A command in ${path} chains the hook with something of yours, and was left as it is.` : '';
}

function handlersOf(entry: z.infer<typeof entrySchema>): Handler[] {
  return entry.hooks ?? [entry];
}

function runsOurs({ command = '' }: Handler): boolean {
  return OUR_COMMAND.test(command);
}

function isOnlyOurs(handler: Handler): boolean {
  const command = handler.command ?? '';
  return (
    runsOurs(handler) &&
    !command.includes('\n') &&
    parse(command.replaceAll('${', '{')).every((word) => typeof word === 'string')
  );
}
