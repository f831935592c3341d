import QuickLRU from 'quick-lru';
import { parseJson } from '../../schema/config';
import type { Core } from '../../screener/screener';
import { isDocument } from '../../text/paths';
import { type Configuration, readConfiguration, salvageSettings, untrustedNote } from '../configuration';
import { objectionTo } from '../guard/before-call';
import { gateIdOf } from '../guard/gates';
import { addToSession } from '../guard/session';
import { parsed } from '../json';
import { asJson } from '../output';
import { inferInResident } from '../resident/models';
import { type AgentEvent, type Decision, eventSchema, type ToolCall } from './agent';
import { agentNamed, senderOf } from './agents';
import type { HookRequest } from './request';

/** Every tool call waits for the hook, so the canary runs only where the operator asked for it. */
const HOOK_DEFAULTS = { enable_canary: false };
const UNVERIFIED = 'Page Canary failed to screen this result, so it is unverified.';

const screeners = new QuickLRU<string, { screener: Core; problem?: string }>({ maxSize: 4 });

/** What the hook prints for one event. The configuration is read each time, so a change holds from the next call. */
export async function answer({ input: given, ...request }: HookRequest): Promise<string> {
  const problems: string[] = [];
  // Cursor on Windows may put byte-order marks before it.
  const input = given.replace(/^\ufeff+/, '');
  const event = eventSchema.safeParse(parsed(input)).data ?? brokenEvent(input);
  let agent = senderOf(event);
  let decision: Decision = {};
  try {
    if (request.flags.agent) agent = agentNamed(request.flags.agent);
    const call = agent.callIn(parseJson(input, eventSchema, 'The event'));
    if (call) decision = await decide({ ...call, cwd: call.cwd ?? request.cwd }, request, problems);
  } catch (error) {
    problems.push(`Page Canary's hook failed, and checked nothing. ${(error as Error).message}`);
    if (/^(?:post|after|tool_result)/i.test(event.hook_event_name ?? '') || 'toolResult' in event)
      decision = { context: UNVERIFIED };
  }
  const message = [decision.message, ...problems].filter(Boolean).join('\n') || undefined;
  // Saying "allow" would skip the operator's own permission prompt, so no objection is silence.
  return message || decision.context || decision.denial
    ? `${asJson(agent.answer({ ...decision, message }, event))}\n`
    : '';
}

/** Even an event that was cut short says which kind it was, and so how the agent can be told. */
function brokenEvent(input: string): AgentEvent {
  return eventSchema.parse({ hook_event_name: /"hook_event_name"\s*:\s*"(\w{1,40})"/.exec(input)?.[1] });
}

async function decide(
  call: ToolCall,
  { flags, env, cwd }: Omit<HookRequest, 'input'>,
  problems: string[],
): Promise<Decision> {
  const project = env.CLAUDE_PROJECT_DIR ?? env.GEMINI_PROJECT_DIR ?? call.cwd ?? cwd;
  const scope = { by: 'hook', session: gateIdOf(call.session ?? ''), project } as const;
  const configuration = await readConfiguration(flags, HOOK_DEFAULTS, project).catch(
    async (error: Error): Promise<Configuration> => {
      problems.push(`Page Canary left out your rules and the settings that it could not read. ${error.message}`);
      return { settings: await salvageSettings(flags, HOOK_DEFAULTS), ruleFiles: [] };
    },
  );
  const { settings, ruleFiles } = configuration;
  const note = untrustedNote(configuration);
  if (note && (await addToSession(scope.session, { told: [note] }).catch(() => true)))
    problems.push(`Page Canary: ${note}`);
  if (call.moment === 'before') {
    const objection = await objectionTo(call, scope, settings);
    const namesDocument = Object.values(call.input).some(
      (value) => typeof value === 'string' && value.split(/[\s'";|&]/).some(isDocument),
    );
    if (objection || !settings.gate_tools || !namesDocument) return objection ?? {};
  }
  const [{ screenCall }, { installedScreener }] = await Promise.all([
    import('./screen-call'),
    import('../../screener/node'),
  ]);
  const setup = { settings, ruleFiles };
  const key = JSON.stringify([setup, env]);
  try {
    if (!screeners.has(key))
      screeners.set(key, { screener: installedScreener(setup, { env, infer: inferInResident }) });
  } catch (error) {
    const problem = `Page Canary ran without your own rules. ${(error as Error).message}`;
    screeners.set(key, {
      screener: installedScreener({ ...setup, ruleFiles: [] }, { env, infer: inferInResident }),
      problem,
    });
  }
  const { screener, problem } = screeners.get(key) as { screener: Core; problem?: string };
  if (problem) problems.push(problem);
  return screenCall(call, screener, scope);
}
