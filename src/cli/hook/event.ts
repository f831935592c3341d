import * as z from 'zod';

export const eventSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string().optional(),
  cwd: z.string().optional(),
  tool_name: z.string().default('a tool'),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z.unknown().optional(),
  error: z.unknown().optional(),
});
export type HookEvent = z.infer<typeof eventSchema>;

/** What Claude Code reads from standard output. */
export interface HookAnswer {
  /** For the operator. */
  systemMessage?: string;
  hookSpecificOutput?: { hookEventName: string } & Record<string, unknown>;
}
