import * as z from 'zod';
import { parsed } from '../../json';
import { type Agent, callOf, TIMEOUT_SECONDS } from '../agent';

const ownSchema = z.object({
  conversation_id: z.string().optional(),
  workspace_roots: z.array(z.string()).catch([]),
  file_path: z.string().optional(),
});

export const cursor: Agent = {
  name: 'Cursor',
  callIn(event) {
    const { conversation_id: session = event.session_id, workspace_roots, file_path } = ownSchema.parse(event);
    const call = {
      ...callOf(event, 'after'),
      session,
      cwd: (event.cwd || workspace_roots[0])?.replace(/^\/(?=\w:)/, ''),
    };
    const { tool_output: output } = event;
    switch (event.hook_event_name?.toLowerCase()) {
      case 'pretooluse':
        return { ...call, moment: 'before' };
      case 'posttooluse':
        return {
          ...call,
          result: (typeof output === 'string' && parsed(output)) || output,
          canReplace: call.tool.startsWith('MCP:'),
        };
      case 'posttoolusefailure':
        return { ...call, result: event.error_message, hasFailed: true };
      // A read's own result holds no text. The file can only be refused whole.
      case 'beforereadfile':
        return { ...call, tool: 'Read', input: { file_path }, result: event.content, canReplace: true };
    }
  },
  answer({ denial, context, replacement, message }, { hook_event_name: name = '' }) {
    if (!/^(?:pre|before)/i.test(name)) return { additional_context: context, updated_mcp_tool_output: replacement };
    if (denial) return { permission: 'deny', agent_message: denial, user_message: denial };
    // An answer with no permission in it would refuse the call.
    return replacement === undefined
      ? { permission: 'allow', user_message: message }
      : { permission: 'deny', user_message: `${message} The file was not read.` };
  },
  settings: {
    file: '.cursor/hooks.json',
    version: 1,
    events: ['preToolUse', 'postToolUse', 'postToolUseFailure', 'beforeReadFile'],
    entryFor: (command) => ({ command, timeout: TIMEOUT_SECONDS }),
  },
};
