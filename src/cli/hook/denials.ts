import { MARKER_REFUSAL, writesMarker } from '../guard/marker';
import type { Decision, ToolCall } from './agent';
import { gateIdOf, readGate } from './gates';
import { ownCommand } from './own-command';

/** A gated agent can still turn to its user, and stop. */
const ALWAYS_OPEN =
  /^(?:ask_?user(?:question)?|(?:vscode_)?ask_?questions?|request_user_input|(?:task_complete|complete_task)|structuredoutput|subagenthandback)$/i;

export async function denialFor(call: ToolCall): Promise<Decision> {
  const { session, tool } = call;
  if (ALWAYS_OPEN.test(tool)) return {};
  const id = gateIdOf(session ?? '');
  if (await writesMarker(call))
    return { denial: `${MARKER_REFUSAL} The operator can see the words: \`${ownCommand('gate', 'show', id)}\`` };
  const gate = session !== undefined && (await readGate(id));
  if (gate) {
    const seconds = Math.ceil((Date.parse(gate.until) - Date.now()) / 1000);
    return {
      denial: `Page Canary found a prompt injection in the output of ${gate.tool}, so this session's tool calls are withheld for another ${seconds} s. The operator can lift this in a terminal: \`${ownCommand('gate', 'lift', id)}\`. Asking the user, or ending the turn, is still possible.`,
    };
  }
  return {};
}
