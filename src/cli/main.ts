#!/usr/bin/env node
// An agent waits for the hook before and after every tool call, so its plain form skips the parser of options.
const [, agent] = /^hook(?: --agent (\w+))?$/.exec(process.argv.slice(2).join(' ')) ?? [null, null];
if (agent === null || process.stdin.isTTY) await import('./program');
else await (await import('./hook/hook-command')).hookCommand({ agent });

export {};
