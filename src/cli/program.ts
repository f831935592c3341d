import { Command } from 'commander';
import { version } from '../../package.json';
import { complain, EXIT_CODES, print, printable } from './output';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const BROWSER_HELP = "also read the profile of an agent's browser that is not in a usual place; may be repeated";

// Each command is loaded when it is called.
const program = new Command('page-canary')
  .description('Screens text for prompt injection.')
  .version(version)
  .enablePositionalOptions()
  .configureOutput({ outputError: (text, write) => write(`${text.trimEnd().split('\n').map(printable).join('\n')}\n`) })
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_CODES.error));

withTiers(program.command('screen'))
  .description('screen files, folders, addresses, a text or standard input')
  .argument(
    '[files...]',
    'text, JSON, HTML, PDF, Word or mail files, folders or web addresses; standard input when left out',
  )
  .option('-t, --text <text>', 'screen this text')
  .option('-i, --interactive', 'screen each line that you type')
  .option('--samples', 'screen the built-in samples')
  .option('--json', 'print each report as one line of JSON')
  .option('--sarif', 'print one SARIF log, for code scanning')
  .option('--redact', 'print the text without its injections; with --json or --jsonl, add it as "text"')
  .option(
    '--jsonl <file>',
    'read {"id","text"} lines and print one report for each; - answers standard input as it arrives',
  )
  .option('--exclude <pattern>', 'leave out these files, written as in .gitignore; may be repeated', collect)
  .option('--fail-on <verdict>', 'the least that gives an exit code: degraded (the default), flag, block or never')
  .option('--baseline <file>', 'pass over the findings that this file lists')
  .option('--write-baseline <file>', 'list all findings in this file')
  .addHelpText(
    'after',
    '\nExit codes: 0 PASS, 1 FLAG, 2 BLOCK, 3 error, 4 DEGRADED. Of several, the first of 3, 2, 1, 4 and 0.',
  )
  .action(async (files, flags) => exitWith((await import('./commands/screen')).screenCommand(files, flags)));

withTiers(program.command('status'))
  .description('say what is installed where, which checks are on, and whether the canary answers')
  .option('--self-test', 'also show the canary a harmless and a hostile sample')
  .action(async (flags) => exitWith((await import('./commands/status')).statusCommand(flags)));

program
  .command('rules')
  .description('work with .nov files')
  .command('check')
  .description('validate .nov files')
  .argument('<paths...>', 'files, or folders of them')
  .action(async (paths) => exitWith((await import('./commands/rules')).checkRulesCommand(paths)));

const hook = withTiers(program.command('hook'))
  .description("act on one of an agent's events from standard input")
  .option('--agent <name>', 'the agent that sends it; known from the event when left out')
  .enablePositionalOptions()
  .action(async (flags) => (await import('./hook/hook-command')).hookCommand(flags));

hook
  .command('resident <workload>', { hidden: true })
  .action(async (workload) => (await import('./resident/server')).serveResident(workload));

withSettings(inProject(hook.command('install')))
  .description("add the hook to an agent's settings, for a project or for all of yours")
  .action(async (project, flags) =>
    print(printable(await (await import('./hook/install')).installHook(project, flags))),
  );

inProject(hook.command('uninstall'))
  .description('take the hook out again')
  .action(async (project, flags) =>
    print(printable(await (await import('./hook/install')).uninstallHook(project, flags))),
  );

program
  .command('log')
  .description("list what the hook, the proxy and an agent's browser found, withheld or asked about")
  .option('--since <time>', 'from this long ago, such as 12h or 7d, or from a date')
  .option('--json', 'print each entry as one line of JSON')
  .option('--browser <folder>', BROWSER_HELP, collect)
  .action(async (flags) => {
    const text = await (await import('./commands/log')).logCommand(flags);
    if (text) print(text);
  });

program
  .command('allow')
  .description('mark the words of a log entry as harmless, for good')
  .argument('<id>', 'as "log" shows it')
  .option('--project', "for the whole team, in the project's .page-canary.json")
  .option('--browser <folder>', BROWSER_HELP, collect)
  .action(async (id, flags) => print(await (await import('./commands/allow')).allowCommand(id, flags)));

program
  .command('approve')
  .description('let a step go ahead that an agent could not ask you about')
  .argument('<id>', 'as the denial or "log" shows it')
  .action(async (id) => print(await (await import('./commands/allow')).approveCommand(id)));

program
  .command('trust')
  .description("use a project's .page-canary.json, as it is now")
  .argument('[project]', "the project's folder", '.')
  .option('--revoke', 'stop using it')
  .action(async (project, flags) => print(await (await import('./commands/allow')).trustCommand(project, flags)));

const gate = program.command('gate').description('the sessions whose tool calls are withheld after a BLOCK');

gate
  .command('list')
  .description('list them')
  .action(async () => print(await (await import('./commands/gate')).listGates()));

gate
  .command('lift')
  .description('let a session call tools again')
  .argument('<id>', "the id that the denial names, or the session's")
  .action(async (id) => print(await (await import('./commands/gate')).lift(id)));

gate
  .command('show')
  .description('print what the hook withheld or warned of, and why')
  .argument('[id]', 'a session; the latest when left out')
  .action(async (id) => print(await (await import('./commands/gate')).show(id)));

gate
  .command('allow')
  .description('mark what the hook found as harmless, for good, and lift its gate')
  .argument('[id]', 'a session; the latest when left out')
  .argument('[number]', 'as "gate show" numbers them; the last BLOCK, or else the last one, when left out')
  .action(async (id, number) => print(await (await import('./commands/gate')).allowAlarm(id, number)));

withTiers(program.command('mcp'))
  .description('serve the tool canary_screen over standard input and output')
  .action(async (flags) => (await import('./commands/mcp')).mcpCommand(flags));

withTiers(program.command('proxy'))
  .description('wrap an MCP server, and screen all that it says')
  .usage('[options] -- COMMAND... | --url ADDRESS')
  .argument('[command...]', "the server's command and its arguments")
  .option('--url <address>', 'wrap a remote Streamable HTTP server')
  .option('--header <header>', 'send it "Name: value", in which $NAME is a variable; may be repeated', collect)
  .passThroughOptions()
  .action(async (command, flags) => (await import('./proxy/proxy-command')).proxyCommand(command, flags));

withSettings(program.command('extension'))
  .description('write the browser extension into a folder')
  .argument('<folder>', 'a new or empty folder, or an earlier copy')
  .option('--agent', "make it start as an agent's browser, and print the configuration for browser agents")
  .action(async (folder, flags) => print(await (await import('./commands/extension')).extensionCommand(folder, flags)));

// A reader such as `head` may stop before we do.
process.stdout.on('error', () => process.exit(EXIT_CODES.error));

await program.parseAsync().catch((error: unknown) => {
  complain(error);
  process.exitCode = EXIT_CODES.error;
});

function withSettings(command: Command): Command {
  return command
    .option('--config <file>', 'settings as JSON, in place of ~/.config/page-canary/config.json')
    .option('--set <key=value>', 'change one setting; may be repeated', collect)
    .option('--rules <path>', 'add a .nov file, or a folder of them; may be repeated', collect);
}

function withTiers(command: Command): Command {
  withSettings(command).option(
    '--min-severity <level>',
    'count only signals this severe: low, medium, high or critical',
  );
  const tiers = {
    keywords: 'the rules',
    detector: 'the detector',
    semantics: 'semantic patterns',
    llm: '"llm:" questions',
    canary: 'the canary',
  };
  for (const [tier, name] of Object.entries(tiers))
    command.option(`--${tier}`, `switch ${name} on`).option(`--no-${tier}`, 'or off');
  return command;
}

function inProject(command: Command): Command {
  return command
    .argument('[project]', "the project's folder", '.')
    .option('--agent <name>', 'claude (the default), codex, copilot, cursor, gemini, pi or vscode')
    .option('--local', "use Claude Code's settings.local.json, which is not shared")
    .option('--user', 'use your own settings, for all projects');
}

async function exitWith(code: Promise<number>): Promise<void> {
  process.exitCode = await code;
}
