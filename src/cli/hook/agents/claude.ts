import { type Agent, type AgentEvent, callOf, type Decision, TIMEOUT_SECONDS, type ToolCall } from '../agent';

export const claude = {
  name: 'Claude Code',
  callIn(event: AgentEvent): ToolCall | undefined {
    if (event.hook_event_name === 'PreToolUse') return callOf(event, 'before');
    if (event.hook_event_name === 'PostToolUse')
      return { ...callOf(event, 'after'), result: event.tool_response, canReplace: true };
    const hasFailed = event.hook_event_name === 'PostToolUseFailure';
    return hasFailed ? { ...callOf(event, 'after'), result: [event.error, event.tool_response], hasFailed } : undefined;
  },
  answer(
    { denial, question, context, replacement, message }: Decision,
    { hook_event_name: hookEventName, tool_name }: AgentEvent,
  ): object {
    const specific = denial
      ? { permissionDecision: question ? 'ask' : 'deny', permissionDecisionReason: question ?? denial }
      : context && {
          additionalContext: context,
          updatedToolOutput: replacement,
          updatedMCPToolOutput: tool_name.startsWith('mcp_') ? replacement : undefined,
        };
    return { systemMessage: message, hookSpecificOutput: specific ? { hookEventName, ...specific } : undefined };
  },
  settings: {
    file: '.claude/settings.json',
    localFile: '.claude/settings.local.json',
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
    entryFor: (command: string) => ({ matcher: '*', hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }),
  },
} satisfies Agent;
