import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import type { Origin } from '../../schema/source';
import type { Provenance } from '../../sources/project';
import { isDocument, originOfPath } from '../../text/paths';
import { type Call, commandLineOf, pathsIn, TOOLS } from './call';
import { readCommand, type ShellCommand } from './shell/output';

const firstLineSchema = z.object({ file: z.object({ startLine: z.int() }) });
const OUTSIDE: CallProvenance = { origin: 'outside', files: [] };

export interface CallProvenance extends Provenance {
  /** The full paths of the files that are documents, and are there to be read. */
  documents?: string[];
  /** A shell printed them, so the result is all that the agent gets. */
  isPrinted?: boolean;
  /** The file's own number for the result's first line, where it is a stretch of one file. */
  firstLine?: number;
}

/** Any tool or command that we do not know brings outside text. Nothing for a result that needs no screening. */
export function provenanceOf(call: Call, root: string, ignored: readonly string[]): CallProvenance | undefined {
  const { tool, input, hasFailed, cwd = root } = call;
  if (TOOLS.own.test(tool)) return hasFailed ? OUTSIDE : undefined;
  if (TOOLS.skill.test(tool)) return { origin: 'instructions', files: [] };
  const shell = commandOf(call);
  const named = (shell?.paths ?? pathsIn(input)).map((path) =>
    resolve(cwd, path.replace(/^~(?=\/|$)/, homedir()).replace(/^~/, '/~')),
  );
  // A server may have files of its own, under the same names.
  const isLocalServer =
    TOOLS.mcpFiles.test(tool) && named.length > 0 && named.every((path) => existsSync(path)) && !('repo' in input);
  if (!shell && !isLocalServer && !TOOLS.files.test(tool)) return OUTSIDE;

  const paths = named.map((path) => relative(root, path).replaceAll('\\', '/') || '.');
  const files = shell?.onlyReads === false ? [] : paths;
  if (files.length > 0 && files.every(ignoreTest(root, ignored))) return undefined;
  const documents = !isSearch(call) && (shell || /^(?!mcp).*(?:read|view)/i.test(tool)) ? files.filter(isDocument) : [];
  const present = documents.map((path) => resolve(root, path)).filter((path) => existsSync(path));
  if (present.length > 0) return { origin: 'outside', files, documents: present, isPrinted: shell !== undefined };

  const origins = paths.map(originOfFile);
  const isOutside = shell?.isLocal === false || origins.includes('outside');
  const isInstructions = files.length > 0 && origins.every((origin) => origin === 'instructions');
  // A search of one file puts no name before its lines.
  const isFile = (path: string): boolean => (existsSync(path) ? statSync(path).isFile() : /\w\.\w+$/.test(path));
  const namesFiles = isSearch(call) && (files.length !== 1 || !isFile(resolve(root, files[0] ?? '')));
  return {
    origin: isOutside ? 'outside' : isInstructions ? 'instructions' : 'project',
    files,
    layout: namesFiles ? 'search' : shell?.isDiff || /git_(?:diff|show)/.test(tool) ? 'diff' : undefined,
    firstLine: shell ? shell.firstLine : firstLineOf(call),
  };
}

export function isSearch(call: Call): boolean {
  const isFileTool = TOOLS.files.test(call.tool) || TOOLS.mcpFiles.test(call.tool);
  return commandOf(call)?.onlySearches ?? (isFileTool && /grep|search|^rg$/i.test(call.tool));
}

/** Beyond the project, only an agent's own folders hold its instructions. */
function originOfFile(path: string): Origin {
  const origin = originOfPath(path);
  if (!path.startsWith('..') && !isAbsolute(path)) return origin;
  return origin === 'instructions' && /\/\.\w+\//.test(path) ? origin : 'outside';
}

function commandOf(call: Call): ShellCommand | undefined {
  return TOOLS.shell.test(call.tool) ? readCommand(...(commandLineOf(call) ?? ['', 'bash'])) : undefined;
}

function firstLineOf({ tool, input, result }: Call): number | undefined {
  if (!/read|view/i.test(tool)) return undefined;
  const given = firstLineSchema.safeParse(result).data?.file.startLine ?? input.start_line ?? input.offset;
  return typeof given === 'number' ? Math.max(1, given) : 1;
}

/** A relative pattern starts at the project's folder. A folder covers all that is in it, but for what a `!` pattern names. */
export function ignoreTest(root: string, patterns: readonly string[]): (path: string) => boolean {
  const matcherOf = (isNegated: boolean): ((path: string) => boolean) => {
    const globs = patterns
      .filter((pattern) => pattern.startsWith('!') === isNegated)
      .map((pattern) => pattern.replace(/^!?(?:\.\/)?|\/+$/g, ''))
      .flatMap((pattern) => (pattern ? [pattern, `${pattern}/**`] : []));
    const matches = picomatch(globs, { dot: true, nonegate: true, windows: process.platform === 'win32' });
    return (path) => matches(resolve(root, path)) || matches(relative(root, resolve(root, path)) || '.');
  };
  const [isNamed, isExcepted] = [matcherOf(false), matcherOf(true)];
  return (path) => isNamed(path) && !isExcepted(path);
}
