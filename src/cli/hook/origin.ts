import { existsSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import type { Source } from '../../schema/source';
import { isDependency, isDocument, isInstructions } from '../../text/paths';
import type { ToolCall } from './agent';
import { readCommand, type ShellCommand } from './shell';

const TOOLS = {
  /** What these return is the agent's own writing, or the operator's. */
  own: /^(?:write(?:_file)?|(?:multi|notebook)?edit|replace_string_in_file|create(?:_file)?|apply_patch|todowrite|write_todos|update_plan|task(?:create|update|list|get)|(?:enter|exit)_?plan_?mode|toolsearch|ask_?user(?:question)?|request_user_input)$/i,
  /** Gemini's `replace` shows the lines around its change. */
  files:
    /^(?:replace|read(?:_?file|_many_files)?|view|notebookread|grep(?:_search)?|rg|search_file_content|glob|find|file_search|ls|list_dir(?:ectory)?)$/i,
  shell: /^(?:bash|shell|powershell|exec_command|run_shell_command|run_in_terminal)$/i,
  skill: /^(?:activate_)?skill$/i,
};
const firstLineSchema = z.object({ file: z.object({ startLine: z.int() }) });

/** Where a result's words come from. */
export interface Provenance {
  origin: Source['origin'];
  /** The files that were read, from the project's folder. Empty unless they are all that the result holds. */
  files: string[];
  /** The full paths of those that are documents, and are there to be read. */
  documents?: string[];
  /** A shell printed them, so the result is all that the agent gets. */
  isPrinted?: boolean;
  /** Its lines were found by a search, and start with their files' names. */
  isSearch?: boolean;
  /** The file's own number for the result's first line, where it is a stretch of one file. */
  firstLine?: number;
}

/** Any tool that we do not know, new ones too, brings outside text. Nothing for a result that needs no screening. */
export function provenanceOf(call: ToolCall, root: string, ignored: readonly string[]): Provenance | undefined {
  const { tool, input, hasFailed, cwd = root } = call;
  if (TOOLS.own.test(tool)) return hasFailed ? { origin: undefined, files: [] } : undefined;
  if (TOOLS.skill.test(tool)) return { origin: 'instructions', files: [] };
  const shell = commandOf(call);
  if (!shell && !TOOLS.files.test(tool)) return { origin: undefined, files: [] };

  const given = [input.file_path, input.filePath, input.absolute_path, input.notebook_path, input.path, input.dir_path];
  const named = shell?.paths ?? given.filter((path) => typeof path === 'string');
  const paths = named.map(
    (path) => relative(root, resolve(cwd, path.replace(/^~/, '/~'))).replaceAll('\\', '/') || '.',
  );
  const files = shell?.onlyReads === false ? [] : paths;
  const known = { files, isSearch: isSearch(call), firstLine: shell ? shell.firstLine : firstLineOf(call) };
  if (files.length > 0 && files.every(ignoreTest(root, ignored))) return undefined;

  // A paper or a mail is an outsider's words, wherever it is kept.
  const documents =
    !known.isSearch && (shell || /read|view/i.test(tool))
      ? files
          .filter(isDocument)
          .map((path) => resolve(root, path))
          .filter((path) => existsSync(path))
      : [];
  if (documents.length > 0) return { origin: undefined, files, documents, isPrinted: shell !== undefined };

  const isOutside = (path: string): boolean => path.startsWith('..') || isAbsolute(path) || isDependency(path);
  if (
    files.length > 0 &&
    files.every((path) => isInstructions(path) && !isDependency(path) && (!isOutside(path) || /\/\.\w+\//.test(path)))
  )
    return { origin: 'instructions', ...known };
  return { origin: shell?.fetches || paths.some(isOutside) ? undefined : 'project', ...known };
}

export function isSearch(call: ToolCall): boolean {
  return commandOf(call)?.onlySearches ?? (TOOLS.files.test(call.tool) && /grep|search|^rg$/i.test(call.tool));
}

function commandOf({ tool, input }: ToolCall): ShellCommand | undefined {
  return TOOLS.shell.test(tool) ? readCommand([input.command ?? input.cmd].flat().join(' ')) : undefined;
}

function firstLineOf({ tool, input, result }: ToolCall): number | undefined {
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
