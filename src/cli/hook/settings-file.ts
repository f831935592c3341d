import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type JSONPath, modify, stripComments } from 'jsonc-parser';
import * as z from 'zod';
import { isObject, parseJson } from '../../schema/config';
import { refuseMisread } from '../../text/files';
import { readText } from '../input';
import { writeWhole } from '../write-whole';
import { withoutPreamble } from './shared-command';

/** Ours under any name or path that an install may have written. */
const OUR_COMMAND = /(?:^|[\s\\/;&|])(?:page-canary|\.output[\\/]cli[\\/]main\.js)['"]? hook(?![\w-])/;

const handlerSchema = z.looseObject({ command: z.string().optional() });
/** A handler, or a group of them. */
const entrySchema = handlerSchema.extend({ hooks: z.array(handlerSchema).optional() });
const fileSchema = z.looseObject({ hooks: z.record(z.string(), z.array(entrySchema)).optional() });
type Handler = z.infer<typeof handlerSchema>;
type HookFile = z.infer<typeof fileSchema>;

/** Changes an agent's settings, and keeps all else that is in them. `change` says whether it changed anything. */
export async function edit(path: string, change: (file: HookFile) => boolean): Promise<boolean> {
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
export function removeOurs(file: HookFile): boolean {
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

export function chainNote({ hooks = {} }: HookFile, path: string): string {
  const isChained = Object.values(hooks)
    .flat()
    .flatMap(handlersOf)
    .some((handler) => runsOurs(handler) && !isOnlyOurs(handler));
  return isChained ? ` A command in ${path} chains the hook with something of yours, and was left as it is.` : '';
}

export function handlersOf(entry: z.infer<typeof entrySchema>): Handler[] {
  return entry.hooks ?? [entry];
}

export function runsOurs({ command = '' }: Handler): boolean {
  return OUR_COMMAND.test(command);
}

function isOnlyOurs(handler: Handler): boolean {
  const unquoted = withoutPreamble(handler.command ?? '').replace(/'[^']*'|"[^"]*"/g, '');
  return runsOurs(handler) && !/[;&|<>(\n]/.test(unquoted);
}
