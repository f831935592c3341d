import type { Dialect } from './shell/command';

/** A call of a tool, whichever agent made it. A server's tools start with `mcp`. */
export interface Call {
  tool: string;
  /** The tool as its server names it, where that differs. */
  name?: string;
  input: Record<string, unknown>;
  cwd?: string;
  /** What the model will be given, in the agent's own shape. */
  result?: unknown;
  hasFailed?: boolean;
}

export const TOOLS = {
  /** What these return is the agent's own writing, or the operator's. */
  own: /^(?:write(?:_file)?|(?:multi|notebook)?edit|replace_string_in_file|create(?:_file)?|apply_patch|todowrite|write_todos|update_plan|task(?:create|update|list|get)|(?:enter|exit)_?plan_?mode|toolsearch|ask_?user(?:question)?|request_user_input)$/i,
  /** Gemini's `replace` shows the lines around its change. */
  files:
    /^(?:replace|read(?:_?file|_many_files)?|view|notebookread|grep(?:_search)?|rg|search_file_content|glob|find|file_search|ls|list_dir(?:ectory)?)$/i,
  shell: /^(?:bash|shell|powershell|exec_command|run_shell_command|run_in_terminal)$/i,
  skill: /^(?:activate_)?skill$/i,
  /** Those of the filesystem and git servers, behind whatever prefix an agent gives a server's tools. */
  mcpFiles:
    /^mcp.*[_:](?:read_(?:text_|multiple_)?files?|edit_file|search_files|list_directory\w*|directory_tree|git_\w+)$/i,
};

const PATH_KEYS = ['file_path', 'filePath', 'absolute_path', 'notebook_path', 'path', 'paths', 'dir_path', 'repo_path'];
/** A cmdlet, or a path with backslashes. Agents on Windows give PowerShell to a tool of any name. */
const POWERSHELL = /(?:^|[|;(]\s*)[A-Z][a-z]+-[A-Z]\w+|\$env:|(?:^|\s)(?:\.{1,2}|[A-Z]:|~)\\\w/;

export function pathsIn(input: Call['input']): string[] {
  return PATH_KEYS.flatMap((key) => input[key]).filter((path) => typeof path === 'string');
}

/** The command line that a call gives, whatever its tool. */
export function commandLineOf({ tool, input }: Call): [string, Dialect] | undefined {
  const given = input.command ?? input.cmd ?? input.commandLine ?? input.chars;
  if (!given) return undefined;
  const quoted = (word: unknown): string => ` '${String(word).replaceAll("'", "'\\''")}'`;
  const [first, ...rest] = [given, input.args ?? []].flat();
  const line = `${first}${rest.map(quoted).join('')}`;
  const isPowerShell =
    /powershell/i.test(tool) ||
    (!/^bash$/i.test(tool) && (process.platform === 'win32' || POWERSHELL.test(line.replace(/'[^']*'|"[^"$]*"/g, ''))));
  return [line, isPowerShell ? 'powershell' : 'bash'];
}

/** The command, address or file that a call is about, for the operator. */
export function subjectOf(call: Call): string {
  const { url, urls, query, pattern } = call.input;
  const named = [commandLineOf(call)?.[0], url, urls, pathsIn(call.input), query, pattern].flat();
  const input = Object.keys(call.input).length > 0 ? JSON.stringify(call.input) : '';
  return named.find((value) => typeof value === 'string') ?? input;
}
