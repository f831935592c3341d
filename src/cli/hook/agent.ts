import * as z from 'zod';
import type { Call } from '../guard/call';

/** The fields of every agent's events. Each adapter knows which of them its agent sends. */
export const eventSchema = z.looseObject({
  hook_event_name: z.string().optional(),
  session_id: z.string().optional(),
  cwd: z.string().optional(),
  tool_name: z.string().default('a tool'),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
});
export type AgentEvent = z.infer<typeof eventSchema>;

/** A call of a tool, whichever agent made it. */
export interface ToolCall extends Call {
  moment: 'before' | 'after';
  session?: string;
  /** Whether the agent lets a hook change this result. */
  canReplace?: boolean;
  /** The model was given text that the event leaves out. */
  lacksText?: boolean;
}

export interface Decision {
  /** Why the call must not be made. */
  denial?: string;
  /** An agent that can ask its user asks this in place of denying. */
  question?: string;
  /** For the model. */
  context?: string;
  /** The result with its cuts made. */
  replacement?: unknown;
  /** For the operator. */
  message?: string;
}

/** One agent's contract. */
export interface Agent {
  name: string;
  /** Nothing for an event that is none of ours. */
  callIn(event: AgentEvent): ToolCall | undefined;
  /** What to print. It is asked only when there is something to say. */
  answer(decision: Decision, event: AgentEvent): object;
  /** What the operator must do or know before a project's hook runs. */
  caution?: string;
  /** Absent where the hook is installed as code. */
  settings?: {
    file: string;
    localFile?: string;
    /** From the home folder, where it differs. */
    userFile?: string;
    events: string[];
    /** The entry for one event's list. */
    entryFor(command: string): object;
    version?: number;
  };
}

export const TIMEOUT_SECONDS = 120;

/** The part of a call that most agents name alike. */
export function callOf({ session_id, cwd, tool_name, tool_input }: AgentEvent, moment: ToolCall['moment']): ToolCall {
  return { moment, session: session_id, cwd, tool: tool_name, input: tool_input };
}
