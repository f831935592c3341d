import type { Agent, AgentEvent } from '../agent';
import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import { cursor } from './cursor';
import { gemini } from './gemini';
import { pi } from './pi';
import { vscode } from './vscode';

export const AGENTS: Record<string, Agent> = { claude, codex, copilot, cursor, gemini, pi, vscode };

export function agentNamed(name: string): Agent {
  const key = name
    .trim()
    .toLowerCase()
    .replace(/[ -]?(?:cli|(?<=claude.?)code)$|(?<=vs)[ -]/, '');
  if (!Object.hasOwn(AGENTS, key))
    throw new Error(`"${name}" is no agent that the hook knows. Use one of: ${Object.keys(AGENTS).join(', ')}.`);
  return AGENTS[key] as Agent;
}

/** Several agents load Claude Code's settings, and then send events of their own. */
export function senderOf(event: AgentEvent): Agent {
  if (/^(?:Before|After)Tool$/.test(event.hook_event_name ?? '')) return gemini;
  if ('cursor_version' in event || 'conversation_id' in event) return cursor;
  if ('turn_id' in event) return codex;
  if ('tool_result' in event || 'toolName' in event) return copilot;
  if ('timestamp' in event) return 'tool_response' in event ? vscode : copilot;
  return claude;
}
