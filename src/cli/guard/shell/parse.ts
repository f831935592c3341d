import { basename } from 'node:path/posix';
import { type Command as CommandNode, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { type Command, type Dialect, operandsOf, pathFrom } from './command';
import { fromPowerShell } from './powershell';
import { innerCommandOf, scriptsIn } from './wrappers';

type Streams = Pick<Command, 'piped' | 'reads' | 'writes' | 'stdin' | 'variables'>;
type Value = Pick<Command, 'substituted' | 'variables'> & { text: string };

const MAX_NESTING = 5;
const NO_STREAMS: Streams = { piped: [], reads: [], writes: [], stdin: '', variables: [] };
const VARIABLE = /\$(?:\{(\w+)(?::-(https?:[^$}]*))?\}|(\w+))/g;

/** Every command in a line, in order: also those in substitutions, behind `sudo`, and in the script of `sh -c`. */
export function commandsIn(line: string, dialect: Dialect = 'bash', folder = '.'): Command[] {
  const walker = new Walker(folder);
  walker.script(line, dialect, NO_STREAMS);
  return walker.commands;
}

class Walker {
  readonly commands: Command[] = [];
  private readonly known = new Map<string, Value>([['HOME', { text: '~', substituted: [], variables: [] }]]);
  private depth = 0;

  constructor(private folder: string) {}

  script(text: string, dialect: Dialect, streams: Streams): Command[] {
    if (++this.depth > MAX_NESTING) throw new Error('The command nests too many scripts.');
    const found = this.visit(parse(dialect === 'powershell' ? fromPowerShell(text) : text), streams);
    this.depth--;
    return found;
  }

  private visit(node: SyntaxNode, streams: Streams): Command[] {
    const start = this.commands.length;
    if (node.type === 'Command') this.command(node, streams);
    else if (node.type === 'Redirected') this.visit(node.command, this.redirected(node.redirects, streams));
    else if (node.type === 'Pipeline')
      for (const stage of node.commands) {
        const earlier = this.commands.slice(start);
        for (const command of earlier) command.isCaptured = true;
        this.visit(stage, { ...streams, piped: [...streams.piped, ...earlier] });
      }
    else if (node.type === 'For') {
      this.known.set(node.name.value, merged((node.wordlist ?? []).map((word) => this.expand(word, word.value))));
      this.visit(node.body, streams);
    } else forEachChild(node, (child) => this.visit(child, streams));
    return this.commands.slice(start);
  }

  private command(node: CommandNode, given: Streams): void {
    const words = [...node.prefix, node.name, ...node.args].flatMap((word) => {
      if (word?.type === 'Word') return this.expand(word, word.value);
      if (word?.type !== 'Assignment') return [];
      this.known.set(word.name, this.expand(word, word.value.type === 'Word' ? word.value.value : ''));
      return node.args.includes(word) ? { text: `${word.name}=`, substituted: [], variables: [] } : [];
    });
    const streams = this.redirected(node.redirects, given);
    const { substituted, variables } = merged([...words, { text: '', substituted: [], variables: streams.variables }]);
    const [path = '', ...args] = words.map(({ text }) => text);
    const command = { ...streams, program: '', path, args, substituted, variables, folder: this.folder };
    if (path === 'read')
      for (const name of args) this.known.set(name, { text: `$${name}`, substituted: streams.piped, variables: [] });
    if (path || node.redirects.length > 0) this.add(command);
  }

  private add(given: Command): void {
    const program = basename(given.path)
      .toLowerCase()
      .replace(/\.(?:exe|cmd)$/, '');
    const command = { ...given, program };
    const inner = innerCommandOf(command);
    if (/^(?:cd|pushd|set-location)$/.test(program)) this.folder = pathFrom(command, operandsOf(command)[0] ?? '~');
    else if (!inner || program === 'find') this.commands.push(command);
    if (inner) this.add({ ...inner, isWrapped: true });
    for (const [text, dialect] of scriptsIn(command))
      for (const nested of this.script(text, dialect, { ...command, variables: [] })) nested.isWrapped = true;
  }

  private redirected(redirects: readonly Redirection[], outer: Streams): Streams {
    const streams = { ...outer, reads: [...outer.reads], writes: [...outer.writes] };
    for (const redirect of redirects) {
      const written = redirect.type === 'HereDoc' ? redirect.body.text : (redirect.target?.value ?? '');
      const { text, substituted, variables } = this.expand(redirect, written);
      streams.piped = [...streams.piped, ...substituted];
      if (redirect.type !== 'Redirect') Object.assign(streams, { stdin: text, variables });
      else if (!/^(?:\d|-|\/dev\/(?:null|std\w+))$/.test(text))
        streams[redirect.operator.startsWith('<') ? 'reads' : 'writes'].push(text);
    }
    return streams;
  }

  private expand(node: SyntaxNode, text: string): Value {
    const values: Value[] = [];
    const search = (part: SyntaxNode): void => {
      const name =
        part.type === 'ParameterExpansion' ? part.parameter : part.type === 'SimpleExpansion' && part.text.slice(1);
      // These two forms only tell whether it is set.
      const isTest = part.type === 'ParameterExpansion' && /^\$\{(?:#|\w+:?\+[^$]*$)/.test(part.text);
      if (name && !isTest) values.push(this.known.get(name) ?? { text: '', substituted: [], variables: [name] });
      if (part.type === 'Script') {
        const substituted = this.visit(part, NO_STREAMS).map((command) => Object.assign(command, { isCaptured: true }));
        values.push({ text: '', substituted, variables: [] });
      } else forEachChild(part, search);
    };
    search(node);
    const filled = text.replace(
      VARIABLE,
      (whole, braced, fallback, bare) => this.known.get(braced ?? bare)?.text ?? fallback ?? whole,
    );
    return { ...merged(values), text: filled.slice(0, text.length + 10_000) };
  }
}

function merged(values: readonly Value[]): Value {
  return {
    text: values.map(({ text }) => text).join(' '),
    substituted: [...new Set(values.flatMap(({ substituted }) => substituted))],
    variables: [...new Set(values.flatMap(({ variables }) => variables))],
  };
}
