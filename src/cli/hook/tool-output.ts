import { relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { HookEvent } from './event';

/** What these return is the agent's own writing, or the operator's. Any other tool, new ones too, is screened. */
const OWN_WORDS =
  /^(?:Write|Edit|MultiEdit|NotebookEdit|TodoWrite|Task(?:Create|Update|List|Get)|AskUserQuestion|(?:Enter|Exit)PlanMode|Skill|ToolSearch)$/;

/** A copy of a tool's result with every string changed. The shape stays, or Claude Code would ignore the copy.
 * `onDocument` is told of a PDF or a blob, whose words an agent gets and we do not. */
export function mapTexts(value: unknown, change: (text: string) => string, onDocument?: () => void): unknown {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, onDocument));
  if (typeof value !== 'object' || value === null) return value;
  const { type, mimeType, blob } = value as Record<string, unknown>;
  const isMedia = /^(?:image|audio|pdf|base64)$/.test(String(type));
  if (type === 'pdf' || (blob !== undefined && !/^(?:image|audio|video)\//.test(String(mimeType)))) onDocument?.();
  const isBytes = (key: string, item: unknown): boolean =>
    (key === 'base64' || key === 'blob' || (isMedia && key === 'data')) &&
    typeof item === 'string' &&
    !item.includes(' ');
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      change(key),
      isBytes(key, item) ? item : mapTexts(item, change, onDocument),
    ]),
  );
}

export function isExempt(event: HookEvent, patterns: string[]): boolean {
  const { file_path, notebook_path, path } = event.tool_input;
  const target = /^(?:Read|Grep|Glob|NotebookRead)$/.test(event.tool_name)
    ? (file_path ?? notebook_path ?? path)
    : undefined;
  return OWN_WORDS.test(event.tool_name) || (typeof target === 'string' && ignoreTest(event, patterns)(target));
}

/** Makes spaces of the lines that a search found in ignored files, so that offsets hold. */
export function withoutIgnoredLines(text: string, event: HookEvent, patterns: string[]): string {
  if (event.tool_name !== 'Grep' || patterns.length === 0) return text;
  const isIgnored = ignoreTest(event, patterns);
  return text.replace(/^([^:\n]{1,500}?)(?::|-\d+-).*/gm, (line, path: string) =>
    isIgnored(path) ? ' '.repeat(line.length) : line,
  );
}

/** The tool, and the file or host where that is a plain name: a warning must not carry an outsider's words. */
export function sourceOf({ tool_name, tool_input: { file_path, url } }: HookEvent): string {
  const name =
    typeof url === 'string'
      ? URL.canParse(url)
        ? new URL(url).host
        : ''
      : String(file_path ?? '').replace(/.*[\\/]/, '');
  return toolOf(tool_name) + (/^[\w.:-]{1,40}$/.test(name) ? ` (${name})` : '');
}

export function toolOf(name: string): string {
  return /^[\w.-]{1,80}$/.test(name) ? name : 'a tool';
}

/** A relative pattern starts at the project's folder. A folder covers all that is in it. */
function ignoreTest({ cwd = process.cwd() }: HookEvent, patterns: string[]): (path: string) => boolean {
  const root = process.env.CLAUDE_PROJECT_DIR ?? cwd;
  const globs = patterns
    .map((pattern) => pattern.replace(/^\.\/|\/+$/g, ''))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  const matches = picomatch(globs, { dot: true, windows: process.platform === 'win32' });
  return (path) => matches(resolve(cwd, path)) || matches(relative(root, resolve(cwd, path)) || '.');
}
