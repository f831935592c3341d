import { existsSync } from 'node:fs';
import { basename, join } from 'node:path/posix';
import { type Command, lineOf, operandsOf, pathFrom, valuesOf } from '../shell/command';
import { SHELL } from '../shell/wrappers';
import { CONNECTOR, FETCHER, hostsInText, isLocal, RESOLVER, remoteHostOf } from './hosts';

export const INTERPRETER = /^(?:python[\d.]*|py|node|deno|bun|tsx|ruby|perl|php|lua|rscript|osascript|java)$/;

const INSTALLS =
  /^(?:(?:python[\d.]* -m |uv )?pip[\dx]? (?:install|run)|uvx|uv (?:add|run|tool)|(?:npm|pnpm|yarn|bun) (?:i|install|add|exec|dlx|x)\b|npx|bunx|deno (?:run|install|x)|cargo install|gem install|dpkg -i|rpm -|(?:apt(?:-get)?|dnf|yum|brew|snap) install|msiexec|mshta|nix run|code --install)/;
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
    paths.filter((path) => path && path !== '-').map((path) => pathFrom(command, path).replace(/\/$/, ''));
  if (/^(?:git|gh repo) clone/.test(lineOf(command))) {
    const [address = '', folder] = operands.slice(operands.findIndex((word) => /[:/]/.test(word)));
    return placed([folder ?? basename(address, '.git')]).filter((path) => path !== '.');
  }
  const isFed =
    piped.some(isDownload) ||
    operands
      .slice(0, program === 'cp' || program === 'mv' ? -1 : undefined)
      .some((path) => isAmong(command, path, earlier));
  if (isFed && /^(?:tar|unzip|expand-archive)$/.test(program))
    return placed(valuesOf(command, /^-(?:C|d|destinationpath)$/i));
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
  const folder = valuesOf(command, /^(?:-P|--output-dir|--directory-prefix)$/)[0] ?? '.';
  const own = keepsName && named.length === 0 ? operands.filter((word) => word.includes(':')) : [];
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

export function runsDownload(command: Command, downloads: readonly string[], cwd: string): boolean {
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
  if (INSTALLS.test(line)) return installsForeign(command, downloads, cwd);
  if (!SHELL.test(program) && !INTERPRETER.test(program)) return false;
  const [script = ''] = operands;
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
function installsForeign(command: Command, downloads: readonly string[], cwd: string): boolean {
  const operands = operandsOf(command);
  // What follows a tool's name is that tool's own business.
  const own = /^(?:npx|bunx|uvx)$/.test(command.program)
    ? command.args.slice(0, command.args.indexOf(operands[0] ?? '') + 1)
    : command.args;
  const isUnattended = command.program === 'npx' && own.some((word) => /^(?:-y|--yes)$/.test(word));
  return (
    hostsInText(own.join(' ')).some((host) => !isLocal(host) && !REGISTRY.test(host)) ||
    own.some((word) => /^(?:github|gitlab|gist):/.test(word)) ||
    operands.some((path) => /[./]/.test(path) && isAmong(command, path, downloads)) ||
    (isUnattended && !['', '.bin'].some((folder) => existsSync(join(cwd, 'node_modules', folder, operands[0] ?? ''))))
  );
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
  const whole = pathFrom(command, path);
  return path !== '' && downloads.some((download) => whole === download || whole.startsWith(`${download}/`));
}
