import { basename, join, normalize } from 'node:path/posix';
import { type Command, lineOf, operandsOf, pathFrom, valuesOf } from '../shell/command';

/** What an agent loads as its instructions, skills, servers or hooks, and our own files. */
const SETTINGS_FILE = new RegExp(
  [
    /(?:^|\/)(?:(?:agents?|claude|gemini)(?:\.local|\.override)?\.md|copilot-instructions\.md|\.(?:cursor|windsurf|cline)rules|\.?mcp\.json|\.claude\.json|claude_desktop_config\.json)$/,
    /(?:^|\/)(?:\.(?:claude|cursor|gemini|codex|pi|copilot|windsurf|agents)|\.github\/(?:hooks|instructions|prompts|agents|skills)|\.git\/hooks|claude-code\/managed-settings\.json)(?:\/|$)/,
    /(?:^|\/)(?:\.page-canary(?:\.json)?|(?:\.config|state|node_modules|bin)\/page-canary)(?:\/|$)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
/** An agent keeps its working copies and plans in its own folder too. */
const WORKING_FOLDER = /^.*\/?\.(?:claude|cursor|gemini|codex)\/(?:worktrees\/[^/]+|plans|tmp)(?:\/|$)/;
const CHANGES_ALL =
  /^(?:tee|rm|unlink|rmdir|mv|chmod|truncate|shred|sponge|patch|ed|ex|set-content|add-content|clear-content|out-file|remove-item|move-item|rename-item|new-item|del|ri|sc|ac)$/;
const CHANGES_LAST = /^(?:cp|ln|install|rsync|copy-item|copy)$/;
const OURS =
  '^(?:(?:npx|bunx|node|\\w+ (?:exec|dlx)) (?:-\\S+ )*)?(?:\\S*page-canary(?:@\\S+)?|\\S*\\.output/cli/main\\.js) ';
const GIVES_WORD = new RegExp(`${OURS}(?:trust|allow|approve|gate (?:lift|allow))\\b`);
const PATCHED_FILE = /(?<=^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to):|\+\+\+) )[^\t\n]+/gm;
const CHANGES_SETTINGS = new RegExp(
  [
    new RegExp(`${OURS}(?!screen|status|log|rules|proxy|mcp|extension|help|-|gate (?:list|show))\\w`),
    /^(?:(?:npm|pnpm|yarn|bun) (?:uninstall|remove|rm|un|global remove)|pkill|killall) .*page-canary/,
    /^(?:claude|gemini|codex|copilot|pi|cursor-agent) (?:(?:mcp|config|plugins?|extensions?|skills?|hooks) (?:add|set|remove|install|enable|disable|marketplace add)|install)/,
    /^git config .*core\.hookspath \S/i,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

export function isSettingsFile(path: string): boolean {
  const plain = normalize(path.replaceAll('\\', '/')).replace(WORKING_FOLDER, '');
  return SETTINGS_FILE.test(plain) && !/\bdocs?\/(?:agents?|claude|gemini)\.md$/.test(plain);
}

/** These commands stand for the user's word, so an agent never runs one unasked. */
export function speaksForUser(command: Command): boolean {
  return GIVES_WORD.test([command.path, ...command.args].join(' '));
}

export function filesPatchedBy(patch: string): string[] {
  return patch.match(PATCHED_FILE) ?? [];
}

export function changesSettings(command: Command): boolean {
  const isText = /^(?:echo|printf|grep|rg|git|gh)$/.test(command.program) && command.args[0] !== 'config';
  return (!isText && CHANGES_SETTINGS.test(lineOf(command))) || filesChangedBy(command).some(isSettingsFile);
}

export function filesChangedBy(command: Command): string[] {
  const { program, args, writes } = command;
  const operands = operandsOf(command);
  const target = operands.at(-1) ?? '';
  const editsInPlace =
    /^(?:sed|perl|ruby|g?awk|yq)$/.test(program) && args.some((word) => /^-\w*i|^--in-?place/.test(word));
  const removes = /^git (?:rm|mv|restore|checkout \S+ --) |^find .*-delete/.test(lineOf(command));
  const named = [
    ...writes,
    ...(CHANGES_ALL.test(program) || editsInPlace || removes ? operands.filter((word) => !/\n| .* /.test(word)) : []),
    ...(CHANGES_LAST.test(program) || /^git clone /.test(lineOf(command)) ? operands.slice(-1) : []),
    ...(CHANGES_LAST.test(program) || program === 'mv'
      ? operands
          .slice(0, -1)
          .flatMap((source) => (/(?:^|\/)\.{0,2}$|^~$/.test(target) ? join(target, basename(source)) : []))
      : []),
    ...(/^(?:apply_patch|patch|git apply)/.test(lineOf(command))
      ? filesPatchedBy([command.stdin, ...args].join('\n'))
      : []),
    ...(/^(?:curl|wget|tar|unzip|iwr|invoke-webrequest)$/.test(program)
      ? valuesOf(command, /^-\w*[oOCdP]$|^--output\S*|^-OutFile/)
      : []),
    ...(program === 'dd' ? args.flatMap((word) => /^of=(.*)/.exec(word)?.[1] ?? []) : []),
  ];
  return named.map((path) => pathFrom(command, path));
}
