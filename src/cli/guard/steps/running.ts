import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path/posix';
import { type Command, lineOf, operandsOf, valuesOf, wholePath } from '../shell/command';
import { SHELL } from '../shell/wrappers';
import { CONNECTOR, FETCHER, hostsInText, isLocal, RESOLVER, remoteHostOf } from './hosts';

export const INTERPRETER = /^(?:python[\d.]*|py|node|deno|bun|tsx|ruby|perl|php|lua|rscript|osascript|java)$/;

const INSTALLS =
  /^(?:(?:python[\d.]* -m |uv )?pip[\dx]? (?:install|run)|uvx|uv (?:add|run|tool)|(?:npm|pnpm|yarn|bun) (?:i|install|add|exec|dlx|x)\b|npx|bunx|deno (?:run|install|x)|cargo install|gem install|dpkg -i|rpm -|(?:apt(?:-get)?|dnf|yum|brew|snap) install|msiexec|mshta|nix run|code --install)/;
const FETCHES_AND_RUNS = /^(?:npx|bunx|uvx|pipx run|(?:pnpm|yarn) dlx) (?!--no(?:-install)? )(?:-\S+ )*([^-\s]\S*)/;
/** Projects run these all day, whether or not they are installed yet. */
const COMMON_TOOL =
  /^(?:tsc|tsx|ts-node|vitest|jest|mocha|eslint|(?:@biomejs\/)?biome|prettier|playwright|cypress|vite|next|webpack|rollup|tsup|esbuild|prisma|turbo|nx|pytest|ruff|mypy|black|pre-commit|tox)(?:@[\w.]+)?$/;
const UNPACKS = /^(?:tar|unzip|expand-archive)$/;
const ARCHIVE = /([^/]+?)\.(?:zip|tgz|tar(?:\.\w+)?)$/;
const BUILDS =
  /^(?:make|cmake|(?:npm|pnpm|yarn|bun) (?:i|install|ci|run|start|test)\b|(?:cargo|go) (?:run|build|install)|pip3? install|docker compose up)/;
const DECODES = /^(?:base(?:32|64) .*-(?:[dD]|-decode)|xxd .*-r|openssl .*-d\b)/;
/** Registries' own hosts. Installing by name is ordinary work, and so is naming one of these. */
const REGISTRY = /(?:^|\.)(?:pypi\.org|npmjs\.(?:org|com)|yarnpkg\.com|rubygems\.org|crates\.io|pytorch\.org)$/;

/** The files and folders that a command fills from another machine. `earlier` are those that were filled before. */
export function downloadsOf(command: Command, earlier: readonly string[]): string[] {
  const { program, args, writes, piped } = command;
  const operands = operandsOf(command);
  const placed = (paths: string[]): string[] =>
    paths.filter((path) => path && path !== '-').map((path) => wholePath(command, path));
  if (/^(?:git|gh repo) clone/.test(lineOf(command))) {
    const at = operands.findIndex((word) => word.includes(program === 'gh' ? '/' : ':'));
    const [address = '', folder = basename(address, '.git')] = at < 0 ? [] : operands.slice(at);
    return placed(folder === '.' ? [] : [folder]);
  }
  const isFed =
    piped.some(isDownload) ||
    operands
      .slice(0, program === 'cp' || program === 'mv' ? -1 : undefined)
      .some((path) => isAmong(command, path, earlier));
  if (isFed && UNPACKS.test(program)) {
    const folders = valuesOf(command, /^-(?:C|d|destinationpath)$/i);
    // An archive most often holds a folder of its own name.
    const names = [...operands, ...piped.flatMap(operandsOf)].flatMap((word) => ARCHIVE.exec(word)?.[1] ?? []);
    return placed(folders.length > 0 ? folders : names);
  }
  if (isFed && /^(?:tee|cp|mv|install|out-file|set-content)$/.test(program)) return placed(operands.slice(-1));
  if (!isDownload(command)) return isFed ? placed(writes) : [];
  const named = valuesOf(
    command,
    program === 'curl'
      ? /^-[a-zA-Z]*o$|^--output$/
      : /^-[a-z]*O$|^-o$|^--output(?:-document)?$|^-(?:[oO]ut[fF]ile|Destination)$/,
  );
  const keepsName =
    program === 'curl'
      ? args.some((word) => /^-[a-zA-Z]*O|^--remote-name/.test(word))
      : /^(?:wget|aria2c|scp)$/.test(program);
  const folder =
    valuesOf(command, program === 'aria2c' ? /^-d$|^--dir$/ : /^(?:-P|--output-dir|--directory-prefix)$/)[0] ?? '.';
  const own = keepsName && named.length === 0 ? operands.filter((word) => /:|\w\.\w+\//.test(word)) : [];
  const copied = /^(?:scp|certutil|bitsadmin|aws|gsutil)$/.test(program)
    ? operands.slice(-1).filter((path) => path !== '.')
    : [];
  return placed([
    ...named,
    ...writes,
    ...copied,
    ...own.map((address) => join(folder, basename(address.replace(/[?#].*/, '')))),
  ]);
}

/** Any file in a folder may be from an archive that was just unpacked there. That holds for the rest of the line. */
export function unpacksInPlace(command: Command, downloads: readonly string[]): boolean {
  const isFed = command.piped.some(isDownload) || operandsOf(command).some((path) => isAmong(command, path, downloads));
  return isFed && UNPACKS.test(command.program) && !command.args.some((word) => /^-(?:[Cdl]|t\w*)$|^t\w*f$/.test(word));
}

export function runsDownload(command: Command, downloads: readonly string[]): boolean {
  const { program, path, args, reads, piped, substituted } = command;
  const line = lineOf(command);
  const operands = operandsOf(command);
  const isForeign = (source: Command): boolean =>
    isDownload(source) ||
    DECODES.test(lineOf(source)) ||
    operandsOf(source).some((file) => isAmong(source, file, downloads));
  if (
    (path.includes('/') && isAmong(command, path, downloads)) ||
    (/^[$`]/.test(path) && args.length === 0 && substituted.some(isDownload))
  )
    return true;
  if (
    BUILDS.test(line) &&
    ['.', ...valuesOf(command, /^(?:-C|-f|--prefix)$/)].some((folder) => isAmong(command, folder, downloads))
  )
    return true;
  if (INSTALLS.test(line)) return installsForeign(command, downloads);
  if (/^(?:docker|podman) run/.test(line))
    return / (?:-v|--volume|--mount)[ =].* (?!docker\.io)[\w-]+(?:\.[a-z][\w-]*)+\/\S/.test(line);
  if (/^go run (?:-\S+ )*\S+@/.test(line)) return true;
  if (program === 'make') return valuesOf(command, /^-f$/).includes('-') && piped.some(isForeign);
  if (!SHELL.test(program) && !INTERPRETER.test(program)) return false;
  const [script = ''] = args.some((word) => /^-m\w/.test(word)) ? args : operands;
  // With a script of its own, an interpreter takes its input as data.
  const runsInput = script === '' || args.includes('-') || args.includes('-s') || script === '/dev/stdin';
  const isCode = /^(?:[$<]\(|`|\$\w)/.test(script) || /^(?:eval|iex|invoke-expression)$/.test(program);
  return (
    (runsInput && (piped.some(isForeign) || reads.some((file) => isAmong(command, file, downloads)))) ||
    (isCode && substituted.some(isForeign)) ||
    isAmong(command, script, downloads)
  );
}

/** A package from an address or a downloaded file, or one that is fetched and run in a single step. */
function installsForeign(command: Command, downloads: readonly string[]): boolean {
  const operands = operandsOf(command);
  // What follows a tool's name is that tool's own business.
  const own = /^(?:npx|bunx|uvx)$/.test(command.program)
    ? command.args.slice(0, command.args.indexOf(operands[0] ?? '') + 1)
    : command.args;
  const [, tool = ''] = FETCHES_AND_RUNS.exec(lineOf(command)) ?? [];
  return (
    hostsInText(own.join(' ')).some((host) => !isLocal(host) && !REGISTRY.test(host)) ||
    own.some((word) => /^(?:github|gitlab|gist):/.test(word)) ||
    operands.some((path) => /[./]/.test(path) && isAmong(command, path, downloads)) ||
    (tool !== '' && !COMMON_TOOL.test(tool) && !isInstalled(tool, wholePath(command, '.')))
  );
}

function isInstalled(name: string, folder: string): boolean {
  const isHere = ['', '.bin'].some((part) => existsSync(join(folder, 'node_modules', part, name)));
  return isHere || (dirname(folder) !== folder && isInstalled(name, dirname(folder)));
}

export function isDownload(command: Command): boolean {
  const { program } = command;
  if (
    /^(?:gh (?:api|gist view|(?:issue|pr) view)|aws s3 cp s3:|gsutil (?:cat|cp) gs:|scp (?:-\S+ )*\S+:)/.test(
      lineOf(command),
    )
  )
    return true;
  return [FETCHER, CONNECTOR, RESOLVER].some((kind) => kind.test(program)) && remoteHostOf(command) !== undefined;
}

function isAmong(command: Command, path: string, downloads: readonly string[]): boolean {
  const whole = wholePath(command, path);
  return path !== '' && downloads.some((download) => whole === download || whole.startsWith(`${download}/`));
}
