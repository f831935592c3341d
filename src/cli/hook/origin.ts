import { isAbsolute, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'shell-quote';
import type { Source } from '../../schema/source';
import { isDependency, isInstructions } from '../../text/paths';
import type { ToolCall } from './agent';

const TOOLS = {
  /** What these return is the agent's own writing, or the operator's. */
  own: /^(?:write(?:_file)?|(?:multi|notebook)?edit|replace(?:_string_in_file)?|create(?:_file)?|apply_patch|todowrite|write_todos|update_plan|task(?:create|update|list|get)|(?:enter|exit)_?plan_?mode|toolsearch|ask_?user(?:question)?|request_user_input)$/i,
  files:
    /^(?:read(?:_?file|_many_files)?|view|notebookread|grep(?:_search)?|rg|search_file_content|glob|find|file_search|ls|list_dir(?:ectory)?)$/i,
  shell: /^(?:bash|shell|powershell|exec_command|run_shell_command|run_in_terminal)$/i,
  skill: /^(?:activate_)?skill$/i,
};
const FETCHERS = /^(?:curl|wget|https?|xh|aria2c|lynx|w3m|links|nc|ssh|gh|glab|jira|iwr|irm|invoke-\w+)(?:\.exe)?$/i;
const ASKS_A_REGISTRY =
  /\b(?:npm|pnpm|yarn|pip3?|cargo|gem|brew|apt(?:-cache)?) (?:view|info|show|search|i|install|add)\b|\bgit (?:clone|fetch|pull|push)\b/;
const PRINTERS = /^(?:cat|head|tail|nl|less|more|bat|sed|wc|sort|uniq)$/;

/** Where a result's words come from. */
export interface Provenance {
  origin: Source['origin'];
  /** The files that were read, from the project's folder. Empty unless they are all that the result holds. */
  files: string[];
}

/** Any tool that we do not know, new ones too, brings outside text. Nothing for a result that needs no screening. */
export function provenanceOf(call: ToolCall, root: string, ignored: readonly string[]): Provenance | undefined {
  const { tool, input, hasFailed, cwd = root } = call;
  if (TOOLS.own.test(tool)) return hasFailed ? { origin: undefined, files: [] } : undefined;
  if (TOOLS.skill.test(tool)) return { origin: 'instructions', files: [] };
  const isShell = TOOLS.shell.test(tool);
  if (!isShell && !TOOLS.files.test(tool)) return { origin: undefined, files: [] };

  const command = isShell ? [input.command ?? input.cmd].flat().join(' ') : '';
  const commands = commandsIn(command);
  const given = [input.file_path, input.filePath, input.absolute_path, input.notebook_path, input.path, input.dir_path];
  const named = isShell
    ? commands.flatMap(([, ...args]) => args.filter(mayBePath))
    : given.filter((path) => typeof path === 'string');
  const paths = named.map(
    (path) => relative(root, resolve(cwd, path.replace(/^~/, '/~'))).replaceAll('\\', '/') || '.',
  );
  const files = !isShell || commands.every(([program = '']) => PRINTERS.test(program)) ? paths : [];
  if (files.length > 0 && files.every(ignoreTest(root, ignored))) return undefined;

  const isOutside = (path: string): boolean => path.startsWith('..') || isAbsolute(path) || isDependency(path);
  const fetches =
    /\bhttps?:\/\//.test(command) ||
    ASKS_A_REGISTRY.test(command) ||
    commands.flat().some((word) => FETCHERS.test(word.replace(/.*\//, '')));
  if (
    files.length > 0 &&
    files.every((path) => isInstructions(path) && !isDependency(path) && (!isOutside(path) || /\/\.\w+\//.test(path)))
  )
    return { origin: 'instructions', files };
  return { origin: fetches || paths.some(isOutside) ? undefined : 'project', files };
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

/** The words of each simple command. A substitution counts as one more, which is no printer. */
function commandsIn(command: string): string[][] {
  const commands: string[][] = [[], ...(/[$`\n]/.test(command.trim()) ? [['$']] : [])];
  const words = parse(command.replaceAll('${', '{').replaceAll('\n', ';'), {});
  for (const word of words) {
    if (typeof word === 'string' || 'pattern' in word)
      commands[0]?.push(typeof word === 'string' ? word : word.pattern);
    else if ('op' in word && !/^[<>]/.test(word.op)) commands.unshift([]);
  }
  return commands.filter((parts) => parts.length > 0);
}

function mayBePath(word: string): boolean {
  return !/^-|^[\d,+$]*p?$|^\/dev\/|\s/.test(word);
}
