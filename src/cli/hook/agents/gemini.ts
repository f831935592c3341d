import * as z from 'zod';
import { type Agent, callOf, TIMEOUT_SECONDS } from '../agent';
import { asOneText } from '../tool-output';

const responseSchema = z.object({ llmContent: z.unknown().optional(), error: z.unknown().optional() }).catch({});

export const gemini: Agent = {
  name: 'Gemini CLI',
  callIn(event) {
    if (event.hook_event_name === 'BeforeTool') return callOf(event, 'before');
    if (event.hook_event_name !== 'AfterTool') return undefined;
    const { llmContent, error } = responseSchema.parse(event.tool_response);
    return { ...callOf(event, 'after'), result: [llmContent, error], hasFailed: Boolean(error), canReplace: true };
  },
  answer(decision, { hook_event_name: hookEventName }) {
    const { denial, context: additionalContext, replacement, message: systemMessage } = decision;
    // A replaced result reaches the model as an error, with no added context.
    const reason = denial ?? (replacement === undefined ? undefined : asOneText(decision));
    if (reason) return { systemMessage, decision: 'deny', reason };
    return { systemMessage, hookSpecificOutput: additionalContext ? { hookEventName, additionalContext } : undefined };
  },
  settings: {
    file: '.gemini/settings.json',
    events: ['BeforeTool', 'AfterTool'],
    entryFor: (command) => ({ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS * 1000 }] }),
  },
};
