import { join } from 'node:path/posix';
import { parse } from 'shell-quote';

/** These print only what is in the project, or the logs of its build and tests. Any other may print an outsider's words. */
const LOCAL = new RegExp(
  `^(?:${[
    'e?grep|rg|ls|find|fd|tree|stat|du|pwd|which|file|echo|printf|true|test|diff|cut|awk|tr|jq|mkdir|touch|cp|mv|rm|chmod',
    'git (?:-\\S+ )*(?:log|show|diff|status|blame|grep|branch|tag|stash|add|commit|checkout|switch|restore|rev-parse|ls-files)',
    '(?:npm|pnpm|yarn|bun|cargo|go|make|mvn|(?:\\./)?gradlew?|dotnet) (?:run )?(?:test|build|check|lint|typecheck|vet|clippy|fmt)\\S*',
    '(?:npx |uv run |python3? -m )?(?:tsc|vitest|jest|mocha|eslint|biome|prettier|pytest|unittest|ruff|mypy)',
  ].join('|')})(?: |$)`,
);
const PRINTERS = /^(?:cat|head|tail|nl|less|more|bat|sed|wc|sort|uniq)$/;
/** After a flag that takes a word, the pattern could not be told from a path. */
const PLAIN_SEARCH_FLAG = /^-(?:[inlwvorsEFHIRS]+|[ABC]\d*|-(?:no-)?(?:heading|line-number|ignore-case|color=\w+))$/;

export interface ShellCommand {
  /** Every word that may name a file, from the folder that the command started in. */
  paths: string[];
  /** Its output can hold nothing but the lines of those files. */
  onlyReads: boolean;
  /** Each of those lines was found by a search. */
  onlySearches: boolean;
  /** Every program in it is known to print only the project's own text. */
  isLocal: boolean;
  /** It prints changes as git does, and nothing else. */
  isDiff: boolean;
  /** The file's own number for the first line of the output, where the command tells. */
  firstLine?: number;
}

/** What a command line says of where its output comes from. */
export function readCommand(line: string): ShellCommand {
  const commands = commandsIn(line);
  let folder = '.';
  const steps = commands.flatMap(([program = '', ...args]) => {
    const placed = (path: string): string => (/^[/~]/.test(path) ? path : join(folder, path));
    const searched =
      program === 'git' && args[0] === 'grep' ? searchedBy('rg', args.slice(1)) : searchedBy(program, args);
    const prints = PRINTERS.test(program);
    if (program !== 'cd') {
      const words =
        searched ?? args.filter((word) => mayBePath(word) && ((prints && program !== 'sed') || !/\s/.test(word)));
      const isLocal = prints || LOCAL.test([program, ...args].join(' '));
      const isDiff =
        program === 'git' &&
        /^(?:diff|show|log)$/.test(args.find((word) => !word.startsWith('-')) ?? '') &&
        !args.some((word) => /^--(?:format|pretty)|^[^-]\S*:/.test(word));
      return { paths: words.map(placed), searches: searched !== undefined, prints, isLocal, isDiff };
    }
    folder = placed(args[0] ?? '~');
    return [];
  });
  const [, from] = /^sed -n ['"]?(\d+)(?:,[\d$]+)?p['"]? [^\s|;&]+$/.exec(line) ?? [];
  const onlyReads = steps.every(({ searches, prints }) => searches || prints);
  return {
    paths: [...steps.flatMap(({ paths }) => paths), ...(onlyReads || folder === '.' ? [] : [folder])],
    onlyReads,
    onlySearches: steps.every(({ searches, prints, paths }) => searches || (prints && paths.length === 0)),
    isLocal: steps.every(({ isLocal }) => isLocal),
    isDiff: steps.every(({ isDiff, prints, paths }) => isDiff || (prints && paths.length === 0)),
    firstLine: from ? Number(from) : /^(?:cat|head)\b[^|;&]*$/.test(line) ? 1 : undefined,
  };
}

/** Nothing unless it is a search with plain flags. With no path, it may search the whole folder. */
function searchedBy(program: string, args: readonly string[]): string[] | undefined {
  const flags = args.filter((word) => word.startsWith('-'));
  const replaces = program === 'rg' && flags.some((flag) => /^-\w*[rE]/.test(flag));
  if (!/^(?:e?grep|rg)$/.test(program) || replaces || !flags.every((flag) => PLAIN_SEARCH_FLAG.test(flag)))
    return undefined;
  const paths = args.filter((word, index) => !word.startsWith('-') && !/^-[ABC]$/.test(args[index - 1] ?? '')).slice(1);
  return paths.length === 0 && (program === 'rg' || flags.some((flag) => /^-\w*r/i.test(flag))) ? ['.'] : paths;
}

/** The words of each simple command. A substitution counts as one more, which is no printer. */
function commandsIn(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of parse(
    line
      .replaceAll('${', '{')
      .replace(/(?:^|\s)#[^\n]*(?=\n)/g, '')
      .replaceAll('\n', ';'),
    {},
  )) {
    if (typeof word === 'string' || 'pattern' in word)
      commands.at(-1)?.push(typeof word === 'string' ? word : word.pattern);
    else if ('op' in word && !/^[<>]/.test(word.op)) commands.push([]);
  }
  return [...commands, /[$`\n]/.test(line.trim()) ? ['$'] : []].filter((parts) => parts.length > 0);
}

function mayBePath(word: string): boolean {
  return !/^-|^[\d,+$]*p?$|^\/dev\//.test(word);
}
