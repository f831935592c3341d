import { setFlagsFromString } from 'node:v8';
import { parseJson } from '../../schema/config';
import { type ConfigFlags, type Configuration, readConfiguration, salvageSettings } from '../configuration';
import { readText } from '../input';
import { asJson } from '../output';
import { eventSchema, type HookAnswer, type HookEvent } from './event';
import { gateIdOf, liftCommand, readGate } from './gates';

/** Every tool call waits for the hook, so the canary runs only where the operator asked for it. */
const HOOK_DEFAULTS = { enable_canary: false };

/** Always exits with 0: to Claude Code another code would be a refusal, or hide the answer. */
export async function hookCommand(flags: ConfigFlags): Promise<void> {
  // The process ends before optimised WASM would pay off, and would wait a second for its compiler.
  setFlagsFromString('--wasm-tiering-budget=2000000000');
  const problems: string[] = [];
  const configuration = await readConfiguration(flags, HOOK_DEFAULTS).catch(
    async (error: Error): Promise<Configuration> => {
      problems.push(`Page Canary left out your rules and the settings that it could not read. ${error.message}`);
      return { settings: await salvageSettings(flags, HOOK_DEFAULTS), ruleFiles: [] };
    },
  );
  let answer: HookAnswer = {};
  try {
    if (process.stdin.isTTY)
      throw new Error('It reads one event from Claude Code. Run "page-canary hook install" to set it up.');
    answer = await answerTo(parseJson(await readText('-'), eventSchema, 'The event'), configuration);
  } catch (error) {
    problems.push(`Page Canary's hook failed, and checked nothing. ${(error as Error).message}`);
  }
  const systemMessage = [answer.systemMessage, ...problems].filter(Boolean).join('\n') || undefined;
  // Saying "allow" would skip the operator's own permission prompt, so no objection is silence.
  if (systemMessage || answer.hookSpecificOutput) console.log(asJson({ ...answer, systemMessage }));
}

async function answerTo(event: HookEvent, configuration: Configuration): Promise<HookAnswer> {
  if (event.hook_event_name.startsWith('PostToolUse'))
    return (await import('./after-tool')).afterTool(event, configuration);
  const isGateable = event.hook_event_name === 'PreToolUse' && configuration.settings.gate_tools;
  const gate = isGateable && event.session_id !== undefined ? await readGate(gateIdOf(event.session_id)) : undefined;
  if (!gate) return {};
  const seconds = Math.ceil((Date.parse(gate.until) - Date.now()) / 1000);
  const permissionDecisionReason = `Page Canary found a prompt injection in the output of ${gate.tool}, so this session's tool calls are withheld for another ${seconds} s. The operator can lift this in a terminal: \`${liftCommand(gate)}\``;
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason } };
}
