import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { askResident } from '../resident/client';
import type { HookFlags, HookRequest } from './request';

const PASSED_ON = /^(?:CLAUDE|GEMINI)_PROJECT_DIR$|^(?:ANTHROPIC|OPENAI|OLLAMA)_API_KEY$/;

/** Always exits with 0: to an agent another code would be a refusal, or hide the answer. It loads little, and asks. */
export async function hookCommand(flags: HookFlags): Promise<void> {
  if (process.stdin.isTTY)
    throw new Error('The hook reads one event from an agent. Run "page-canary hook install" to set it up.');
  // A shared file names its paths from the project's folder, which the agent may have left.
  const root = process.env.CLAUDE_PROJECT_DIR ?? process.env.GEMINI_PROJECT_DIR ?? '.';
  const request: HookRequest = {
    input: await text(process.stdin),
    flags: {
      ...flags,
      config: flags.config && resolve(root, flags.config),
      rules: flags.rules?.map((path) => resolve(root, path)),
    },
    cwd: process.cwd(),
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))),
  };
  process.stdout.write((await askResident(request)) ?? (await (await import('./answer')).answer(request)));
}
