import { type Command, type Dialect, operandsOf, valuesOf } from './command';

// Programs that run another command, or a script.

const WRAPPER =
  /^(?:sudo|doas|env|time|nohup|nice|timeout|command|builtin|exec|xargs|stdbuf|setsid|watch|busybox|wsl|start-process)$/;
const RUNNER = /^(?:uv|poetry|pipenv|pdm|bundle)$/;
/** A wrapper's own words: options, variables, a duration, a signal, and what follows an option that takes a value. */
const OWN_WORD = /^-|^\w+=|^[\d.]+[smh]?$|^(?:SIG)?(?:KILL|TERM|INT|HUP)$/;
const TAKES_VALUE = /^(?:-[ugI]|--with)$/;

export const SHELL = /^(?:(?:ba|z|da|k|a|fi)?sh|su|eval|source|\.|pwsh|powershell|cmd|iex|invoke-expression)$/;

export function innerCommandOf(command: Command): Command | undefined {
  const { program, args, piped, substituted } = command;
  if (program === 'find') return executedBy(command);
  const isRunner = RUNNER.test(program) && /^(?:run|exec)$/.test(args[0] ?? '');
  if (!isRunner && (!WRAPPER.test(program) || (program === 'command' && /^-v$/i.test(args[0] ?? '')))) return undefined;
  const own = args.slice(Number(isRunner));
  const at = own.findIndex((word, index) => !OWN_WORD.test(word) && !TAKES_VALUE.test(own[index - 1] ?? ''));
  const [path, ...rest] = at < 0 ? [] : own.slice(at);
  if (!path || path.includes('://')) return undefined;
  if (program !== 'xargs') return { ...command, path, args: rest };
  const listed = piped.flatMap((source) => (/^(?:find|ls|echo)$/.test(source.program) ? operandsOf(source) : []));
  return { ...command, path, args: [...rest, ...listed], substituted: [...substituted, ...piped] };
}

/** What `find` looks for stands in for what it finds. */
function executedBy(find: Command): Command | undefined {
  const at = find.args.findIndex((word) => /^-exec(?:dir)?$/.test(word));
  if (at < 0) return undefined;
  const names = valuesOf(find, /^-i?(?:name|path)$/);
  const sought = (names.length > 0 ? names : ['*']).map((name) => `${find.args[0]}/${name}`);
  const [path = '', ...args] = find.args.slice(at + 1).filter((word) => word !== ';' && word !== '+');
  return {
    ...find,
    path,
    args: args.flatMap((word) => (word.includes('{}') ? sought.map((file) => word.replace('{}', file)) : word)),
  };
}

/** The scripts that a shell is given as text. */
export function scriptsIn(command: Command): [string, Dialect][] {
  const { program, args, stdin, piped } = command;
  if (!SHELL.test(program)) return [];
  const dialect = /^(?:pwsh|powershell|cmd|iex|invoke-expression)$/.test(program) ? 'powershell' : 'bash';
  const at = args.findIndex((word) => /^(?:-[a-z]{0,3}c|-command|\/c)$/i.test(word) && !/^-e(?:n?c|xec)$/i.test(word));
  const given = /^(?:eval|iex|invoke-expression)$/.test(program)
    ? args
    : at < 0
      ? []
      : args.slice(at + (args[at + 1] === '--' ? 2 : 1));
  const encoded = dialect === 'powershell' ? valuesOf(command, /^-e(?:c|nc\w*)?$/i) : [];
  const last = piped.at(-1);
  const scripts = [
    (dialect === 'bash' && program !== 'eval' ? given.slice(0, 1) : given).join(' '),
    ...encoded.map((text) => Buffer.from(text, 'base64').toString('utf16le')),
    stdin,
    last && /^(?:echo|printf|cat)$/.test(last.program)
      ? last.stdin || (last.program === 'cat' ? '' : last.args.join(' '))
      : '',
  ];
  return scripts.filter(Boolean).map((script) => [script, dialect]);
}
