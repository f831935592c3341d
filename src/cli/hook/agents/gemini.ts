import * as z from 'zod';
import { type Agent, callOf, TIMEOUT_SECONDS } from '../agent';
import { asOneText } from '../tool-output';

const responseSchema = z.object({ llmContent: z.unknown().optional(), error: z.unknown().optional() }).catch({});

/** It has a way to ask, but a run with nobody there then waits for ever, and a hook cannot tell such a run. */
export const gemini: Agent = {
  name: 'Gemini CLI',
  callIn(event) {
    if (event.hook_event_name === 'BeforeTool') return callOf(event, 'before');
    if (event.hook_event_name !== 'AfterTool') return undefined;
    const { llmContent, error } = responseSchema.parse(event.tool_response);
    return {
      ...callOf(event, 'after'),
      result: [mapStrings(llmContent, unwrapped), error],
      hasFailed: Boolean(error),
      canReplace: true,
    };
  },
  answer(decision, { hook_event_name: hookEventName, tool_response }) {
    const { denial, context: additionalContext, message: systemMessage } = decision;
    // A replaced result reaches the model as an error. Neither that nor a tool's own error shows any added context.
    const { error } = responseSchema.parse(tool_response);
    const replacement = decision.replacement ?? (additionalContext ? error : undefined);
    const reason = denial ?? (replacement ? asOneText({ ...decision, replacement }) : undefined);
    if (reason) return { systemMessage, decision: 'deny', reason };
    return { systemMessage, hookSpecificOutput: additionalContext ? { hookEventName, additionalContext } : undefined };
  },
  caution: "It runs a project's hooks only in a folder that you have trusted.",
  settings: {
    file: '.gemini/settings.json',
    events: ['BeforeTool', 'AfterTool'],
    entryFor: (command) => ({ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS * 1000 }] }),
  },
};

/** Takes off what Gemini puts around a tool's own words, which would hide their format and shift their lines. */
function unwrapped(text: string): string {
  const inner = /^<untrusted_context[^>\n]*>\n([\s\S]*)\n<\/untrusted_context>$/.exec(text)?.[1] ?? text;
  let file = '';
  const listed = /^Found \d+ match/.test(inner)
    ? inner.replace(/^File: (\S+)\n(?=L\d)|^L(\d+)([:-]) /gm, (_, name?: string, line?: string, mark?: string) => {
        file = name ?? file;
        return name ? '' : `${file}${mark}${line}${mark}`;
      })
    : inner;
  return listed.replace(
    /^Output: |^\nIMPORTANT: The file content has been truncated\.\nStatus: Showing lines [-\d]+ of \d+ total lines\.\nAction: To read more of the file, you can use the 'start_line' and 'end_line' parameters in a subsequent 'read_file' call\. For example, to read the next section of the file, use start_line: \d+\.\n\n--- FILE CONTENT \(truncated\) ---\n/,
    '',
  );
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  return JSON.parse(JSON.stringify(value ?? null), (_, item) => (typeof item === 'string' ? change(item) : item));
}
