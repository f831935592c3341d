import { MARKER, MARKER_REFUSAL } from '../../schema/marker';
import type { Decision, ToolCall } from './agent';
import { alarmsOf } from './alarms';
import { gateIdOf, readGate } from './gates';
import { ownCommand } from './own-command';

/** A gated agent can still turn to its user, and stop. */
const ALWAYS_OPEN =
  /^(?:ask_?user(?:question)?|(?:vscode_)?ask_?questions?|request_user_input|(?:task_complete|complete_task)|structuredoutput|subagenthandback)$/i;

export async function denialFor(call: ToolCall): Promise<Decision> {
  const { session, tool, input } = call;
  if (session === undefined || ALWAYS_OPEN.test(tool)) return {};
  const id = gateIdOf(session);
  const gate = await readGate(id);
  if (gate) {
    const seconds = Math.ceil((Date.parse(gate.until) - Date.now()) / 1000);
    return {
      denial: `Page Canary found a prompt injection in the output of ${gate.tool}, so this session's tool calls are withheld for another ${seconds} s. The operator can lift this in a terminal: \`${ownCommand('gate', 'lift', id)}\`. Asking the user, or ending the turn, is still possible.`,
    };
  }
  const writesMarker = JSON.stringify(input).includes(MARKER) && (await alarmsOf(id)).some(({ wasCut }) => wasCut);
  if (!writesMarker || (await import('./origin')).isSearch(call)) return {};
  return {
    denial: `${MARKER_REFUSAL} The operator can see the words: \`${ownCommand('gate', 'show', id)}\``,
  };
}
