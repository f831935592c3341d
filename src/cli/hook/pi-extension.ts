import { execFile } from 'node:child_process';
import { lostParts, type Marker, tokenSource } from '../../text/recall';
import type { Decision } from './agent';

// This file is built by itself, and written into a project's .pi/extensions. Only what it uses of pi is typed here.

interface Block {
  type: string;
  text?: string;
}
interface Message {
  role: string;
  content: string | Block[];
}
interface Context {
  cwd: string;
  sessionManager: { getSessionId(): string };
  hasUI: boolean;
  ui: {
    notify(text: string, level: 'info' | 'warning'): void;
    confirm(title: string, text: string): Promise<boolean>;
  };
}
interface PiEvent {
  toolName: string;
  input: object;
  content: Block[];
  structuredContent?: unknown;
  isError: boolean;
  messages: Message[];
}
interface Pi {
  on(name: string, handler: (event: PiEvent, context: Context) => unknown): void;
  registerCommand(name: string, command: { description: string; handler(): unknown }): void;
  sendUserMessage(text: string): void;
}

const QUESTION = 'Please list each numbered marker in this conversation with its value, and nothing else.';
const UNVERIFIED = 'Page Canary could not be run, so this result is unverified.';

/** `command` runs the hook. */
export function extend(pi: Pi, command: string[]): void {
  const ask = async (
    hook_event_name: string,
    event: PiEvent,
    { cwd, sessionManager, ui }: Context,
  ): Promise<Decision> => {
    const { toolName: tool_name, input: tool_input, content, structuredContent, isError } = event;
    const sent = {
      hook_event_name,
      session_id: sessionManager.getSessionId(),
      cwd,
      tool_name,
      tool_input,
      content,
      structuredContent,
      isError,
    };
    const decision = await run(command, JSON.stringify(sent)).catch(
      (): Decision => ({ context: UNVERIFIED, message: UNVERIFIED }),
    );
    if (decision.message) ui.notify(decision.message, 'warning');
    return decision;
  };
  pi.on('tool_call', async (event, context) => {
    const { denial, question } = await ask('tool_call', event, context);
    if (!question || !context.hasUI) return denial ? { block: true, reason: denial } : undefined;
    const isApproved = await context.ui.confirm(question, JSON.stringify(event.input));
    return isApproved ? undefined : { block: true, reason: `${question} The user declined it.` };
  });
  pi.on('tool_result', async (event, context) => {
    const { replacement = event, context: text } = await ask('tool_result', event, context);
    const { content, structuredContent } = replacement as PiEvent;
    return text ? { content: [...content, { type: 'text', text }], structuredContent } : undefined;
  });
  offerRecallCheck(pi);
}

function run([program = '', ...args]: string[], input: string): Promise<Decision> {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: Infinity }, (error, output) =>
      error ? reject(error) : resolve(output),
    );
    child.stdin?.on('error', reject).end(input);
  }).then((output) => JSON.parse(output || '{}'));
}

/** For one turn, tokens stand at the start, the middle and the end of what the model is sent. The session keeps none. */
function offerRecallCheck(pi: Pi): void {
  let markers: Marker[] = [];
  pi.registerCommand('canary-recall', {
    description: 'Check whether the model is still given the whole conversation',
    handler() {
      markers = tokenSource({ count: 3, variant: 'variant' })().map((token, index) => ({ token, at: index / 2 }));
      pi.sendUserMessage(QUESTION);
    },
  });
  pi.on('context', ({ messages }) => {
    // A tool's result must follow its call, so a marker goes into a message and not between two.
    const containers = messages.filter(({ role }) => role === 'user' || role === 'toolResult');
    for (const [index, { token, at }] of markers.entries()) {
      const holder = containers[Math.round(at * (containers.length - 1))];
      if (holder) holder.content = [...blocksOf(holder), { type: 'text', text: `[marker ${index + 1}: ${token}]` }];
    }
    return { messages };
  });
  pi.on('agent_end', ({ messages }, { ui }) => {
    if (markers.length === 0) return;
    const reply = messages.filter(({ role }) => role === 'assistant').flatMap(blocksOf);
    const lost = lostParts(markers, reply.map(({ text }) => text).join(' '));
    markers = [];
    if (lost.length === 0)
      ui.notify('Page Canary: every marker came back, so the model has the whole conversation.', 'info');
    else ui.notify(`Page Canary: the markers from ${lost.join(' and ')} did not come back. Try /compact.`, 'warning');
  });
}

function blocksOf({ content }: Message): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}
