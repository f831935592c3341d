import { type Command, type Dialect, lineOf, pathFrom } from './command';
import { commandsIn } from './parse';

/** These print only what is in the project, or the logs of its build and tests. Any other may print an outsider's words. */
const LOCAL = new RegExp(
  `^(?:${[
    'e?grep|rg|ls|find|fd|tree|stat|du|pwd|which|file|echo|printf|true|test|diff|cut|awk|tr|jq|mkdir|touch|cp|mv|rm|chmod',
    'git (?:-\\S+ )*(?:log|show|diff|status|blame|grep|branch|tag|stash|add|commit|checkout|switch|restore|rev-parse|ls-files)',
    '(?:npm|pnpm|yarn|bun|cargo|go|make|mvn|(?:\\./)?gradlew?|dotnet) (?:run )?(?:test|build|check|lint|typecheck|vet|clippy|fmt)\\S*',
    '(?:npx |uv run |python3? -m )?(?:tsc|vitest|jest|mocha|eslint|biome|prettier|pytest|unittest|ruff|mypy)',
  ].join('|')})(?: |$)`,
);
const PRINTERS = /^(?:cat|head|tail|nl|less|more|bat|sed|wc|sort|uniq|get-content|gc)$/;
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
export function readCommand(line: string, dialect: Dialect): ShellCommand {
  const commands = commandsIn(line, dialect);
  const steps = commands.map(stepOf);
  const [, from] = /^sed -n ['"]?(\d+)(?:,[\d$]+)?p['"]? [^\s|;&]+$/.exec(line) ?? [];
  const onlyReads = steps.every(({ searches, prints }) => searches || prints);
  const folders = commands.flatMap(({ folder }) => (onlyReads || folder === '.' ? [] : folder));
  return {
    paths: [...steps.flatMap(({ paths }) => paths), ...new Set(folders)],
    onlyReads,
    onlySearches: steps.every(({ searches, prints, paths }) => searches || (prints && paths.length === 0)),
    isLocal: steps.every(({ isLocal }) => isLocal),
    isDiff: steps.every(({ isDiff, prints, paths }) => isDiff || (prints && paths.length === 0)),
    firstLine: from ? Number(from) : /^(?:cat|head)\b[^|;&]*$/.test(line) ? 1 : undefined,
  };
}

function stepOf(command: Command): { paths: string[] } & Record<'searches' | 'prints' | 'isLocal' | 'isDiff', boolean> {
  const { program, args, reads, variables, substituted, isWrapped } = command;
  // Its arguments may be anything.
  const isKnown = variables.length + substituted.length === 0 && !isWrapped;
  const searched =
    program === 'git' && args[0] === 'grep' ? searchedBy('rg', args.slice(1)) : searchedBy(program, args);
  const prints = PRINTERS.test(program);
  const words =
    searched ?? args.filter((word) => mayBePath(word) && ((prints && program !== 'sed') || !/\s/.test(word)));
  const isDiff =
    program === 'git' &&
    /^(?:diff|show|log)$/.test(args.find((word) => !word.startsWith('-')) ?? '') &&
    !args.some((word) => /^--(?:format|pretty)|^[^-]\S*:/.test(word));
  return {
    paths: [...words, ...reads].map((path) => pathFrom(command, path)),
    searches: isKnown && searched !== undefined,
    prints: isKnown && prints,
    isLocal: isKnown && (prints || LOCAL.test(lineOf(command))),
    isDiff: isKnown && isDiff,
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

function mayBePath(word: string): boolean {
  return !/^-|^[\d,+$]*p?$|^\/dev\//.test(word);
}
