import { basename } from 'node:path/posix';
import type { Settings } from '../../schema/settings';
import { cacheKey } from '../../text/hash';
import { ownCommand } from '../own-command';
import { type Call, subjectOf } from './call';
import { readGate } from './gates';
import { addToLog, type NewEntry } from './log';
import { MARKER_REFUSAL, writesMarker } from './marker';
import { addToSession, readSession } from './session';
import { assess, STEP_LABELS, type Step } from './steps/steps';

/** Who is guarding which session, as the log records it. */
export type Scope = Pick<NewEntry, 'by' | 'project' | 'server'> & { session: string };

export interface Objection {
  /** For the model, if the call is not made. */
  denial: string;
  /** Given when the user may let it go ahead. */
  question?: string;
  id?: string;
}

/** A gated agent can still turn to its user, and stop. */
const ALWAYS_OPEN =
  /^(?:ask_?user(?:question)?|(?:vscode_)?ask_?questions?|request_user_input|(?:task_complete|complete_task)|structuredoutput|subagenthandback)$/i;
/** A question must not carry an outsider's words. */
const PLAIN_NAME = /^[\w.#:-]{1,60}$/;

/** Why a call must not be made, or not without the user's word. The hook and the proxy both ask this. */
export async function objectionTo(call: Call, scope: Scope, settings: Settings): Promise<Objection | undefined> {
  if (!settings.gate_tools || ALWAYS_OPEN.test(call.tool)) return undefined;
  const log = (entry: NewEntry): Promise<void> =>
    addToLog({ ...scope, tool: call.name ?? call.tool, subject: subjectOf(call), ...entry }).catch(() => undefined);
  if (writesMarker(call)) {
    await log({ outcome: 'denied', reasons: ['It would write the marker over withheld words.'] });
    return { denial: `${MARKER_REFUSAL} The operator can see the words: \`${ownCommand('log')}\`` };
  }
  const gate = await readGate(scope.session);
  if (gate) {
    await log({ outcome: 'denied', reasons: [`The session is gated after a BLOCK on ${gate.tool}.`] });
    const seconds = Math.ceil((Date.parse(gate.until) - Date.now()) / 1000);
    return {
      denial: `Page Canary found a prompt injection in the output of ${gate.tool}, so this session's tool calls are withheld for another ${seconds} s. The operator can lift this in a terminal: \`${ownCommand('gate', 'lift', gate.id)}\`. Asking the user, or ending the turn, is still possible.`,
    };
  }
  if (!settings.ask_first) return undefined;

  const session = await readSession(scope.session);
  const { step, ...facts } = assess(call, session);
  if (Object.values(facts).flat().length > 0) await addToSession(scope.session, facts).catch(() => undefined);
  const id = step && idOf(call, scope, step);
  if (!step || !id || session.approved.includes(id)) return undefined;
  const does = STEP_LABELS[step.kind].replace(
    'another host',
    (other) => PLAIN_NAME.exec(step.host ?? '')?.[0] ?? other,
  );
  const name = PLAIN_NAME.exec(basename(step.script?.name ?? ''))?.[0] ?? 'a script';
  const through = step.script ? `runs ${name}, which the agent wrote and which ` : '';
  const reason = `This call ${through}${does}${step.kind === 'dictated' || step.kind === 'approval' ? '' : ', and the session has read outside text'}.`;
  await log({ id, outcome: 'asked', reasons: [reason] });
  return {
    id,
    question: `Page Canary: ${reason}`,
    denial: `Page Canary: ${reason} It needs the user's word, and was not made. The user can give it with this command, in their own terminal: \`${ownCommand('approve', id)}\`. The same call will then go ahead.`,
  };
}

/** An agent words its description anew each time that it repeats a call. A rewritten script makes another call. */
function idOf({ tool, input, cwd }: Call, { session }: Scope, { script }: Step): string {
  const { description, explanation, justification, timeout, ...rest } = input;
  const lasting = 'command' in input || 'cmd' in input ? rest : input;
  return cacheKey(
    JSON.stringify([session, tool, cwd, Object.entries(lasting).sort(), ...(script?.versions ?? [])]),
  ).slice(0, 12);
}

export async function approve(id: string, scope: Scope & NewEntry): Promise<void> {
  await addToSession(scope.session, { approved: [id] });
  await addToLog({ ...scope, id, outcome: 'approved' });
}
