import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Objection, objectionTo } from '../guard/before-call';
import { subjectOf } from '../guard/call';
import { addToLog } from '../guard/log';
import { parsed } from '../json';
import type { Connection } from './messages';
import { withValue } from './notes';

const CAPABILITIES = 'io.modelcontextprotocol/clientCapabilities';
const QUESTION = 'page-canary';
const MAX_SUBJECT = 500;

const capabilitiesSchema = z
  .object({ elicitation: z.looseObject({}).optional() })
  .optional()
  .catch(undefined);
const answerSchema = z.object({ action: z.string() }).optional().catch(undefined);
const messageSchema = z.object({
  id: z.union([z.string(), z.number()]).optional().catch(undefined),
  method: z.string().optional(),
  result: answerSchema,
  params: z
    .object({
      name: z.string().optional().catch(undefined),
      arguments: z.record(z.string(), z.unknown()).catch({}),
      requestId: z.unknown().optional(),
      capabilities: capabilitiesSchema,
      _meta: z
        .object({ [CAPABILITIES]: capabilitiesSchema })
        .optional()
        .catch(undefined),
      requestState: z.string().optional().catch(undefined),
      inputResponses: z
        .object({ [QUESTION]: answerSchema })
        .optional()
        .catch(undefined),
    })
    .optional()
    .catch(undefined),
});
type Message = z.infer<typeof messageSchema>;

/** A call that waits for the user's word. */
interface Held {
  line: string;
  message: Message;
  objection: Objection;
}

/** Passes the client's messages to the server, but for the calls that must not be made, or not without the user's word. */
export class Requests {
  private readonly held = new Map<unknown, Held>();
  private capabilities: z.infer<typeof capabilitiesSchema>;

  constructor(
    private readonly connection: Connection,
    private readonly toServer: (line: Buffer) => void,
    private readonly toClient: (line: string) => void,
  ) {}

  async receive(bytes: Buffer): Promise<void> {
    const line = String(bytes);
    const value = parsed(line);
    const parts = Array.isArray(value) ? value.map((part) => `${JSON.stringify(part)}\n`) : [line];
    const passed: string[] = [];
    for (const part of parts) passed.push(await this.check(part));
    // What needs no change goes on as it came.
    if (passed.every((part, index) => part === parts[index])) this.toServer(bytes);
    else for (const part of passed.filter(Boolean)) this.toServer(Buffer.from(part));
  }

  /** What to send the server in a message's place, which may be nothing. */
  private async check(line: string): Promise<string> {
    const message = messageSchema.safeParse(parsed(line)).data ?? {};
    const { id, method, params, result } = message;
    if (method === 'initialize') this.capabilities = params?.capabilities;
    if (method === 'notifications/cancelled')
      for (const [key, held] of this.held) if (held.message.id === params?.requestId) this.held.delete(key);
    // Before the revision of 2026-07-28 the answer is a response of its own. Since then, it comes with the call once more.
    if (!method && String(id).startsWith(`${QUESTION}:`)) {
      const held = this.take(id);
      return held ? this.answered(held, result?.action) : '';
    }
    const asked = this.take(params?.requestState);
    if (asked) {
      const own = withValue(
        withValue(line, ['params', 'requestState'], undefined),
        ['params', 'inputResponses'],
        undefined,
      );
      return this.answered({ ...asked, line: own, message }, params?.inputResponses?.[QUESTION]?.action);
    }

    const { screener, scope, calls } = this.connection;
    const tool = method === 'tools/call' ? params?.name : undefined;
    const call = { tool: `mcp_${tool}`, name: tool, input: params?.arguments ?? {} };
    const objection = tool ? await objectionTo(call, scope, screener.settings).catch(asObjection) : undefined;
    if (objection) this.object({ line, message, objection }, `${tool}: ${subjectOf(call).slice(0, MAX_SUBJECT)}`);
    else if (method) calls.noteRequest(id, { tool, input: call.input });
    return objection ? '' : line;
  }

  private object(held: Held, subject: string): void {
    const { message, objection } = held;
    const own = message.params?._meta?.[CAPABILITIES];
    const elicitation = (own ?? this.capabilities)?.elicitation;
    const showsForms = elicitation && ('form' in elicitation || !('url' in elicitation));
    if (!objection.question || !showsForms) {
      this.refuse(message, objection.denial);
      return;
    }
    const key = `${QUESTION}:${randomUUID()}`;
    this.held.set(key, held);
    const params = {
      message: `${objection.question} Let it go ahead?\n\n${subject}`,
      requestedSchema: { type: 'object', properties: {} },
    };
    const request = { method: 'elicitation/create', params };
    if (!own) this.say({ id: key, ...request });
    else
      this.say({
        id: message.id,
        result: { resultType: 'input_required', inputRequests: { [QUESTION]: request }, requestState: key },
      });
  }

  /** A client with nobody to ask declines by itself, so the refusal names the other way. */
  private async answered({ line, message, objection }: Held, action: string | undefined): Promise<string> {
    const { scope, calls } = this.connection;
    const { name: tool, arguments: input = {} } = message.params ?? {};
    const outcome = action === 'accept' ? 'approved' : 'denied';
    await addToLog({ ...scope, tool, outcome, subject: subjectOf({ tool: '', input }) }).catch(() => undefined);
    if (outcome === 'approved') calls.noteRequest(message.id, { tool, input });
    else
      this.refuse(
        message,
        `The user was asked and did not agree, so do not try again unless they say so. ${objection.denial}`,
      );
    return outcome === 'approved' ? line : '';
  }

  private take(key: unknown): Held | undefined {
    const held = this.held.get(key);
    this.held.delete(key);
    return held;
  }

  private refuse({ id }: Message, text: string): void {
    if (id !== undefined)
      this.say({ id, result: { resultType: 'complete', content: [{ type: 'text', text }], isError: true } });
  }

  private say(message: object): void {
    this.toClient(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }
}

function asObjection({ message }: Error): Objection {
  return { denial: `Page Canary could not check this call, so it was not made. ${message}` };
}
