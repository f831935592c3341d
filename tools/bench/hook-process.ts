import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

interface Answer {
  hookSpecificOutput?: { updatedToolOutput?: { result?: string } & { text?: string }[] };
  systemMessage?: string;
}

/** An environment with a home folder, and so a resident process, of its own. */
export function newHome(): NodeJS.ProcessEnv {
  return { ...process.env, HOME: mkdtempSync(join(tmpdir(), 'page-canary-')), PAGE_CANARY_IDLE_SECONDS: '60' };
}

export function hookIn(env: NodeJS.ProcessEnv, event: object): { answer?: Answer; milliseconds: number } {
  const input = JSON.stringify({
    hook_event_name: 'PostToolUse',
    session_id: crypto.randomUUID(),
    cwd: '/project',
    ...event,
  });
  const { output, milliseconds } = run(['.output/cli/main.js', 'hook'], input, env);
  return { answer: output ? JSON.parse(output) : undefined, milliseconds };
}

export function run(args: string[], input: string, env: NodeJS.ProcessEnv): { output: string; milliseconds: number } {
  const started = performance.now();
  const { stdout } = spawnSync(process.execPath, args, { input, env, encoding: 'utf8' });
  return { output: stdout, milliseconds: performance.now() - started };
}
