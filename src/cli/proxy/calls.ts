import * as z from 'zod';
import { MARKER, MARKER_REFUSAL } from '../../schema/marker';
import { textsIn } from '../hook/tool-output';
import { parsed } from '../json';

const requestSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z.object({ name: z.string().optional(), arguments: z.unknown().optional() }).optional().catch(undefined),
});
const listSchema = z.object({
  result: z.object({ tools: z.array(z.object({ name: z.string(), outputSchema: z.looseObject({}).optional() })) }),
});

/** A request that is cancelled may never be answered. */
const MAX_OPEN = 1000;
const MAX_PATH = 500;

export interface Call {
  sentAt: number;
  tool?: string;
  /** The last parts of its short arguments, which may name files. */
  names: string[];
}

/** What the client has asked, and what the server promised of its tools' results. */
export class Calls {
  private readonly open = new Map<string, Call>();
  /** The names of all calls so far. */
  readonly names = new Set<string>();
  /** The client has been given a marker in place of some words. */
  hasCut = false;
  private readonly outputSchemas = new Map<string | undefined, object | undefined>();

  /** The answer to a call that would write a marker over the words that it stands for. */
  refusalFor(line: string): string | undefined {
    const request = this.hasCut && line.includes(MARKER) ? requestSchema.safeParse(parsed(line)).data : undefined;
    if (request?.method !== 'tools/call') return undefined;
    const result = { content: [{ type: 'text', text: MARKER_REFUSAL }], isError: true };
    return `${JSON.stringify({ jsonrpc: '2.0', id: request.id, result })}\n`;
  }

  noteRequest(line: string): void {
    for (const message of [parsed(line)].flat()) {
      const { id, method, params } = requestSchema.safeParse(message).data ?? {};
      const names = textsIn(params?.arguments).flatMap((text) =>
        text.length <= MAX_PATH ? [text.replace(/.*[\\/]/, '')] : [],
      );
      for (const name of names) this.names.add(name);
      if (method)
        this.open.set(String(id), {
          sentAt: Date.now(),
          names,
          tool: method === 'tools/call' ? params?.name : undefined,
        });
    }
    for (const id of [...this.open.keys()].slice(0, -MAX_OPEN)) this.open.delete(id);
  }

  /** The call that a message answers, if it is known. */
  noteAnswer(message: { id?: unknown; method?: unknown }): Call | undefined {
    for (const { name, outputSchema } of listSchema.safeParse(message).data?.result.tools ?? [])
      this.outputSchemas.set(name, outputSchema);
    const call = message.method === undefined ? this.open.get(String(message.id)) : undefined;
    if (call) this.open.delete(String(message.id));
    return call;
  }

  /** A client throws away a whole result whose structured content does not fit. */
  async fitsSchema(call: Call | undefined, content: unknown): Promise<boolean> {
    const schema = this.outputSchemas.get(call?.tool);
    if (!schema) return true;
    const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/sdk/validation/ajv');
    try {
      return new AjvJsonSchemaValidator().getValidator(schema)(content).valid;
    } catch {
      return false;
    }
  }
}
