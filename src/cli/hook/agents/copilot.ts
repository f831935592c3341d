import * as z from 'zod';
import { parsed } from '../../json';
import { type Agent, callOf, TIMEOUT_SECONDS } from '../agent';
import { forPowerShell } from '../shared-command';
import { claude } from './claude';

const resultSchema = z.object({ text_result_for_llm: z.string().optional(), textResultForLlm: z.string().optional() });
/** Its events come in two spellings, and the second has no event name. */
const ownSchema = z.object({
  sessionId: z.string().optional(),
  toolName: z.string().optional(),
  toolArgs: z
    .preprocess(
      (args) => (typeof args === 'string' ? parsed(args) : args),
      z.record(z.string(), z.unknown()).optional(),
    )
    .catch(undefined),
  tool_result: resultSchema.optional(),
  toolResult: resultSchema.optional(),
});

/** Copilot CLI and VS Code read the same file, so its command names neither. */
export const GITHUB_SETTINGS: Agent['settings'] = {
  file: '.github/hooks/page-canary.json',
  userFile: '.copilot/hooks/page-canary.json',
  version: 1,
  events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
  entryFor: (command) => ({
    type: 'command',
    command,
    bash: command,
    powershell: forPowerShell(command),
    timeout: TIMEOUT_SECONDS,
  }),
};

export const copilot: Agent = {
  name: 'Copilot CLI',
  callIn(event) {
    const {
      sessionId = event.session_id,
      toolName = event.tool_name,
      toolArgs = event.tool_input,
      ...own
    } = ownSchema.parse(event);
    const given = own.tool_result ?? own.toolResult;
    const call = { ...callOf(event, 'after'), session: sessionId, tool: toolName, input: toolArgs };
    if (event.error !== undefined) return { ...call, result: event.error, hasFailed: true };
    if (given) return { ...call, result: given.text_result_for_llm ?? given.textResultForLlm, canReplace: true };
    return (event.hook_event_name ?? 'PreToolUse') === 'PreToolUse' ? { ...call, moment: 'before' } : undefined;
  },
  // Before a call, and after a failure, its events look like VS Code's, which reads the nested form.
  answer: ({ replacement, ...decision }, event) => ({
    ...claude.answer(decision, event),
    ...(decision.denial && {
      permissionDecision: decision.question ? 'ask' : 'deny',
      permissionDecisionReason: decision.question ?? decision.denial,
    }),
    additionalContext: decision.context,
    modifiedResult: replacement === undefined ? undefined : { resultType: 'success', textResultForLlm: replacement },
  }),
  settings: GITHUB_SETTINGS,
};
