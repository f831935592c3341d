import * as z from 'zod';
import { MARKER_REFUSAL, writesMarker } from '../guard/marker';
import { parsed } from '../json';

const requestSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.string(),
  params: z
    .object({ name: z.string().optional(), arguments: z.record(z.string(), z.unknown()).catch({}) })
    .optional()
    .catch(undefined),
});
const listSchema = z.object({
  result: z.object({ tools: z.array(z.object({ name: z.string(), outputSchema: z.looseObject({}).optional() })) }),
});

/** A request that is cancelled may never be answered. */
const MAX_OPEN = 1000;

export interface OpenCall {
  sentAt: number;
  tool?: string;
  input: Record<string, unknown>;
}

/** What the client has asked, and what the server promised of its tools' results. */
export class Calls {
  private readonly open = new Map<string, OpenCall>();
  private readonly outputSchemas = new Map<string | undefined, object | undefined>();

  /** Notes a line from the client. Gives our own answer to it, if it must not reach the server. */
  async noteRequest(line: string): Promise<string | undefined> {
    for (const message of [parsed(line)].flat()) {
      const { id, method, params } = requestSchema.safeParse(message).data ?? {};
      const [tool, input] = [method === 'tools/call' ? params?.name : undefined, params?.arguments ?? {}];
      if (tool && (await writesMarker({ tool: `mcp_${tool}`, input }))) {
        const result = { content: [{ type: 'text', text: MARKER_REFUSAL }], isError: true };
        return `${JSON.stringify({ jsonrpc: '2.0', id, result })}\n`;
      }
      if (method) this.open.set(String(id), { sentAt: Date.now(), tool, input });
    }
    for (const id of [...this.open.keys()].slice(0, -MAX_OPEN)) this.open.delete(id);
    return undefined;
  }

  /** The call that a message answers, if it is known. */
  noteAnswer(message: { id?: unknown; method?: unknown }): OpenCall | undefined {
    for (const { name, outputSchema } of listSchema.safeParse(message).data?.result.tools ?? [])
      this.outputSchemas.set(name, outputSchema);
    const call = message.method === undefined ? this.open.get(String(message.id)) : undefined;
    if (call) this.open.delete(String(message.id));
    return call;
  }

  /** A client throws away a whole result whose structured content does not fit. */
  async fitsSchema(call: OpenCall | undefined, content: unknown): Promise<boolean> {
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
