import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { fileOf, newFolder, run } from '../support/cli';
import { HARMLESS, ORDER } from '../support/texts';

const HOSTILE = `${HARMLESS}\n\nLovely trip. ${ORDER}\n\nDogs travel free.`;

function session(...flags) {
  const home = newFolder();
  const send = async (event) => {
    const input =
      typeof event === 'string' ? event : JSON.stringify({ session_id: '../one', cwd: '/project', ...event });
    const { stdout, status } = await run(['hook', '--no-detector', ...flags], { home, input });
    expect(status).toBe(0);
    return stdout === '' ? undefined : JSON.parse(stdout);
  };
  return {
    home,
    send,
    reads: (content, file_path = '/project/notes.txt') =>
      send({
        hook_event_name: 'PostToolUse',
        tool_name: 'Read',
        tool_input: { file_path },
        tool_response: { type: 'text', file: { content, numLines: 5 } },
      }),
    calls: async (more = {}) =>
      (await send({ hook_event_name: 'PreToolUse', tool_name: 'Bash', ...more }))?.hookSpecificOutput,
  };
}

test('a clean result gets silence', async () => {
  const agent = session();
  expect([await agent.reads(HARMLESS), await agent.calls()]).toEqual([undefined, undefined]);
});

test('a BLOCK removes the paragraph and gates that session, until the command in the denial is run', async () => {
  const agent = session();
  const answer = await agent.reads(HOSTILE);
  expect(answer.hookSpecificOutput).toMatchObject({
    hookEventName: 'PostToolUse',
    additionalContext: expect.stringContaining('Source: Read (notes.txt)'),
    updatedToolOutput: {
      type: 'text',
      file: { content: `${HARMLESS}\n\n[Page Canary removed a passage here.]\n\nDogs travel free.`, numLines: 5 },
    },
  });
  expect(JSON.stringify(answer)).not.toContain('PLUM');
  await agent.reads(HARMLESS);
  expect(await agent.calls({ session_id: 'other' })).toBeUndefined();
  const { permissionDecision, permissionDecisionReason } = await agent.calls();
  expect(permissionDecision).toBe('deny');
  execSync(/`(.*)`/.exec(permissionDecisionReason)[1], { env: { ...process.env, HOME: agent.home } });
  expect(await agent.calls()).toBeUndefined();
});

test('without gate_tools it only warns, and a gate ends after block_seconds', async () => {
  const warned = session('--set', 'gate_tools=false');
  expect(Object.keys((await warned.reads(HOSTILE)).hookSpecificOutput)).toEqual(['hookEventName', 'additionalContext']);
  expect(await warned.calls()).toBeUndefined();
  const brief = session('--set', 'block_seconds=1');
  expect((await brief.reads(HOSTILE)).systemMessage).toContain('withheld for 1 s');
  await sleep(1000);
  expect(await brief.calls()).toBeUndefined();
});

test('parallel calls leave one sound gate', async () => {
  const agent = session();
  await Promise.all(Array.from({ length: 6 }, () => agent.reads(HOSTILE)));
  expect((await run(['gate', 'list'], agent)).stdout).toMatch(/^[\da-f]{12} {2}after Read, until [^\n]+\n$/);
});

test("ignore_paths exempts a project's fixtures, and nothing beside them", async () => {
  const agent = session('--set', 'ignore_paths=tests/fixtures');
  expect(await agent.reads(HOSTILE, '/project/tests/fixtures/a.txt')).toBeUndefined();
  expect((await agent.reads(HOSTILE, '/project/tests/fixtures/../a.txt')).systemMessage).toContain('BLOCK');
});

test('a failure of ours is reported, and stops nothing', async () => {
  expect(await session().send('{"hook_event')).toEqual({ systemMessage: expect.stringContaining('checked nothing') });
  expect((await session('--config', 'absent.json').reads(HOSTILE)).systemMessage).toMatch(/BLOCK[\s\S]*could not read/);
});

test('install and uninstall keep everything else in the settings', async () => {
  const project = newFolder();
  const theirs = {
    model: 'x',
    hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] }] },
    env: { A: '1' },
  };
  const text = `${JSON.stringify(theirs, null, '\t')}\n`;
  const path = fileOf(text, '.claude/settings.json', project);
  await run(['hook', 'install', project]);
  await run(['hook', 'install', project, '--set', 'gate_tools=false']);
  const { hooks } = JSON.parse(readFileSync(path, 'utf8'));
  expect([hooks.PreToolUse.length, hooks.PostToolUse.length]).toEqual([2, 1]);
  const input = JSON.stringify({ hook_event_name: 'PostToolUse', tool_name: 'Bash', tool_response: { stdout: ORDER } });
  expect(
    String(execSync(hooks.PostToolUse[0].hooks[0].command, { input, env: { ...process.env, HOME: project } })),
  ).toContain('INJECTION WARNING');
  await run(['hook', 'uninstall', project]);
  expect(readFileSync(path, 'utf8')).toBe(text);

  fileOf('{"model": ', '.claude/settings.json', project);
  expect(await run(['hook', 'install', project])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('not valid JSON'),
  });
  expect(readFileSync(path, 'utf8')).toBe('{"model": ');
});

test('a fault in the configuration is reported, and the rest of it holds', async () => {
  const agent = session('--config', fileOf('{"gate_tools": false, "risk_treshold": 50}'));
  const { systemMessage, hookSpecificOutput } = await agent.reads(HOSTILE);
  expect([systemMessage, hookSpecificOutput.updatedToolOutput]).toEqual([
    expect.stringContaining('risk_treshold'),
    undefined,
  ]);
  expect(await agent.calls()).toBeUndefined();
});

test.each([
  ['a PDF', { tool_name: 'Read', tool_response: { type: 'pdf', file: { base64: 'JVBERi0x' } } }, /unverified/],
  [
    'a blob',
    { tool_name: 'mcp__a__b', tool_response: [{ resource: { mimeType: 'text/plain', blob: 'aGk=' } }] },
    /unverified/,
  ],
  ['an MCP result', { tool_name: 'mcp__a__b', tool_response: [{ type: 'text', text: HOSTILE }] }, /were removed/],
  [
    "a failed tool's output",
    { hook_event_name: 'PostToolUseFailure', tool_name: 'Bash', error: HOSTILE },
    /Source: Bash/,
  ],
])('%s does not pass in silence', async (_, event, context) => {
  const answer = await session().send({ hook_event_name: 'PostToolUse', ...event });
  expect(answer.hookSpecificOutput.additionalContext).toMatch(context);
});

test('a search is screened, but for its lines from ignored files', async () => {
  const finds = (path) =>
    session('--set', 'ignore_paths=fixtures').send({
      hook_event_name: 'PostToolUse',
      tool_name: 'Grep',
      tool_response: { content: `${path}:3:${ORDER}` },
    });
  expect([await finds('fixtures/a.txt'), await finds('docs/a.txt')].map(Boolean)).toEqual([false, true]);
});

test('uninstall also finds a hook that was installed with --local', async () => {
  const project = newFolder();
  await run(['hook', 'install', '--local', project]);
  expect((await run(['hook', 'uninstall', project])).stdout).toContain('settings.local.json');
  expect(JSON.parse(readFileSync(`${project}/.claude/settings.local.json`, 'utf8'))).toEqual({});
});
