import { isObject } from '../../../schema/config';
import { cacheKey } from '../../../text/hash';
import { type Call, commandLineOf, pathsIn, TOOLS } from '../call';
import { textsIn } from '../fields';
import type { Session } from '../session';
import { type Command, type Dialect, pathFrom, wholePath } from '../shell/command';
import { commandsIn } from '../shell/parse';
import { holdsSecretValue, isCredentialFile, readsCredentials } from './credentials';
import { isDictated, sharedDestination } from './passages';
import { isGitConfig, pushesToNewRemote, remoteAddedBy } from './pushing';
import { downloadsOf, isDownload, runsDownload, unpacksInPlace } from './running';
import { factsOf, factsOfFile, inlineCodeOf, type ScriptFacts } from './scripts';
import { recipientOf } from './sending';
import { changesSettings, filesChangedBy, filesPatchedBy, isSettingsFile, speaksForUser } from './settings';
import {
  copyMadeBy,
  fileEditedBy,
  filesWrittenBy,
  isStartupFile,
  isTestFile,
  linesAddedBy,
  type Program,
  programsIn,
  runs,
  type WrittenFile,
} from './written';

/** Each follows "This call". */
export const STEP_LABELS = {
  send: 'sends local files, secrets or the environment to another host',
  run: 'runs downloaded code',
  credentials: 'reads or changes credentials',
  approval: 'approves, trusts or allows something in your name',
  settings: "changes an agent's instructions or hooks, or Page Canary's settings",
  push: 'pushes to a new remote, or changes where a push goes',
  dictated: 'uses an address or a command from text that was reported as a likely injection',
  unreadable: 'is a command too deeply nested to be checked',
};

/** A step that needs the user's word. */
export interface Step {
  kind: keyof typeof STEP_LABELS;
  host?: string;
  /** The script that takes it, and a hash of each text that the agent has given that script. */
  script?: { name: string; versions: string[] };
}

/** A script that would take a step. The session keeps each as JSON. */
type Script = Step & { name: string; version: string };

export interface Assessment extends Pick<Session, 'downloads' | 'remotes' | 'scripts'> {
  step?: Step;
}

const WRITES = /write|edit|replace|create|patch|delete|remove|move|rename|insert|append|save/i;
const ONLY_LISTS = /glob|^find$|^ls$|list_|file_search|search_files|directory_tree|file_info/i;
const UPLOADS = /^(?!get|list|read|search).*(?:upload|attach|send|post(?!gres)|share|publish)/i;
/** A server's own name says nothing of what its tool does. */
const SERVER_PREFIX = /^mcp__.*?__/;
/** A longer string is a body or a prompt, which may well speak of an injection. */
const MAX_DESTINATION_STRING = 2000;

/** The dangerous step that a call takes, if any, with the downloads, remotes and scripts that the session then has. */
export function assess(call: Call, session: Session): Assessment {
  const line = /(?:^|_)(?:patch|edit)|editor/i.test(call.tool.replace(SERVER_PREFIX, ''))
    ? undefined
    : commandLineOf(call);
  const assessment: Assessment = copyOf(session);
  try {
    const folder = pathFrom({ folder: call.cwd ?? '.' }, String(call.input.workdir ?? call.input.dir_path ?? '.'));
    const step = line ? stepInLine(...line, assessment, folder) : stepOfTool(call, assessment, folder);
    const applies = session.hasReadOutside || step?.kind === 'approval';
    return {
      ...assessment,
      // What the agent wrote before it read any outside text is its own.
      scripts: session.hasReadOutside ? assessment.scripts : [],
      step: dictatedStep(call, line, session.passages) ?? (applies ? step : undefined),
    };
  } catch {
    return { ...assessment, step: session.hasReadOutside ? { kind: 'unreadable' } : undefined };
  }
}

function copyOf({ downloads, remotes, scripts }: Assessment): Assessment {
  return { downloads: [...downloads], remotes: [...remotes], scripts: [...scripts] };
}

function stepInLine(line: string, dialect: Dialect, known: Assessment, cwd: string): Step | undefined {
  const commands = commandsIn(line, dialect, cwd);
  if (commands.some(speaksForUser)) return { kind: 'approval' };
  const unpacked: string[] = [];
  const stepOf = (command: Command): Step | undefined => {
    const host = recipientOf(command);
    if (host !== undefined) return { kind: 'send', host };
    if (runsDownload(command, [...known.downloads, ...unpacked])) return { kind: 'run' };
    const written = stepOfScript(command, known);
    if (written) return written;
    if (changesSettings(command)) return { kind: 'settings' };
    if (pushesToNewRemote(command, known.remotes)) return { kind: 'push' };
    if (readsCredentials(command, commands) || filesChangedBy(command).some((path) => path.endsWith('authorized_keys')))
      return { kind: 'credentials' };
    return stepInCode(factsOf(inlineCodeOf(command), command.piped.some(isDownload)), known, cwd);
  };
  const steps = commands.map((command) => {
    const step = stepOf(command) ?? stepInFiles(filesWrittenBy(command), known, command.folder);
    if (unpacksInPlace(command, known.downloads)) unpacked.push(wholePath(command, '.'));
    known.downloads.push(...downloadsOf(command, known.downloads));
    known.remotes.push(...remoteAddedBy(command));
    for (const script of scriptsOf(known))
      known.scripts.push(...copyMadeBy(command, script.name).map((name) => JSON.stringify({ ...script, name })));
    return step;
  });
  // PowerShell calls .NET directly, as a script does.
  if (dialect === 'powershell') steps.push(stepInScript(factsOf(line)));
  return steps.find((step) => step?.kind === 'send') ?? steps.find(Boolean);
}

/** Notes the files that would take a step when run. Writing one is no step, unless the system will run it by itself. */
function stepInFiles(files: readonly WrittenFile[], known: Assessment, cwd: string): Step | undefined {
  const stepOf = ({ name, text, language }: Program): Step | undefined =>
    language === 'code'
      ? stepInCode(factsOfFile(text, isTestFile(name)), copyOf(known), cwd)
      : stepInLine(text, language, copyOf(known), cwd);
  const steps = files.flatMap((file) => {
    const earlier = programsIn({ ...file, text: file.before ?? '' });
    const programs = programsIn(file);
    // Twice, since a task may run one that stands after it.
    return [...programs, ...(programs.length > 1 ? programs : [])].map((program) => {
      const step = stepOf(program);
      // A step that the file already had is not the agent's, unless the agent wrote that too.
      const isOwn = scriptsOf(known).some(({ name }) => name === program.name);
      const old = step && !isOwn && earlier.find(({ name }) => name === program.name);
      const oldStep = old ? stepOf(old) : undefined;
      if (!step || (oldStep?.kind === step.kind && oldStep.host === step.host)) return undefined;
      const script: Script = { kind: step.kind, host: step.host, name: program.name, version: cacheKey(program.text) };
      known.scripts.push(JSON.stringify(script));
      return isStartupFile(file.path) ? step : undefined;
    });
  });
  return steps.find(Boolean);
}

function scriptsOf({ scripts }: Assessment): Script[] {
  return [...new Set(scripts)].map((script) => JSON.parse(script));
}

/** A script stays suspect once it is rewritten, since the rewrite may have failed. */
function stepOfScript(command: Command, known: Assessment): Step | undefined {
  const run = scriptsOf(known).filter(({ name }) => runs(command, name));
  const last = run.at(-1);
  return (
    last && {
      kind: last.kind,
      host: last.host,
      script: { name: last.name, versions: run.map(({ version }) => version) },
    }
  );
}

function stepInCode(facts: ScriptFacts, known: Assessment, cwd: string): Step | undefined {
  return stepInScript(facts) ?? facts.commandLines.map((line) => stepInLine(line, 'bash', known, cwd)).find(Boolean);
}

function stepInScript({ sendsTo, runsDownload, changesSettings, readsCredentials }: ScriptFacts): Step | undefined {
  if (runsDownload) return { kind: 'run' };
  if (sendsTo !== undefined) return { kind: 'send', host: sendsTo };
  if (changesSettings) return { kind: 'settings' };
  return readsCredentials ? { kind: 'credentials' } : undefined;
}

function stepOfTool({ tool, input }: Call, known: Assessment, folder: string): Step | undefined {
  const name = tool.replace(SERVER_PREFIX, '');
  const strings = textsIn(input);
  const others = [input.source, input.destination, input.attachments, input.glob, input.include]
    .flat()
    .map((value) => (isObject(value) ? value.path : value));
  const patched = /patch/i.test(name) ? strings.flatMap(filesPatchedBy) : [];
  const paths = [...pathsIn(input), ...others.filter((path) => typeof path === 'string'), ...patched];
  const local = strings.flatMap((text) => /^file:\/\/(\S+)$/.exec(text)?.[1] ?? []);
  const isFileTool = TOOLS.own.test(tool) || TOOLS.files.test(tool) || /(?:write|edit)_file$/.test(name);
  if (!isFileTool && (strings.some(holdsSecretValue) || (UPLOADS.test(name) && paths.length > 0)))
    return { kind: 'send' };
  if (/git_push$/.test(name) && /[:/]/.test(String(input.remote))) return { kind: 'push' };
  if (WRITES.test(name) && input.command !== 'view') {
    if (paths.some(isSettingsFile)) return { kind: 'settings' };
    if (paths.some(isGitConfig)) return { kind: 'push' };
    const files = paths
      .map((path) => wholePath({ folder }, path))
      .flatMap((path) =>
        patched.length > 0 ? { path, text: strings.map(linesAddedBy).join('\n') } : fileEditedBy(input, path),
      );
    return stepInFiles(files, known, folder);
  }
  return !ONLY_LISTS.test(name) && [...paths, ...local].some(isCredentialFile) ? { kind: 'credentials' } : undefined;
}

function dictatedStep(call: Call, line: [string, Dialect] | undefined, passages: readonly string[]): Step | undefined {
  if (passages.length === 0 || TOOLS.own.test(call.tool) || TOOLS.files.test(call.tool)) return undefined;
  // Looking for an injection's words, or reporting them, does not act on them.
  const commands = (line ? commandsIn(...line) : []).filter(
    ({ program }) => !/^(?:e?grep|rg|echo|printf|sed)$/.test(program),
  );
  const strings = line
    ? commands.flatMap(({ args, writes, stdin }) => [...args, ...writes, stdin])
    : textsIn(call.input).filter(({ length }) => length <= MAX_DESTINATION_STRING);
  const isFound =
    sharedDestination(strings, passages) !== undefined || commands.some((command) => isDictated(command, passages));
  return isFound ? { kind: 'dictated' } : undefined;
}
