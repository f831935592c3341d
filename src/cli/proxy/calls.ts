import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';

const toolSchema = z.looseObject({ name: z.string(), outputSchema: z.looseObject({}).optional() });
const listSchema = z.object({ result: z.object({ tools: z.array(toolSchema) }) });
export type Tool = z.infer<typeof toolSchema>;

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
  private readonly tools = new Map<string | undefined, Tool>();
  /** The tools that have changed, of which the agent has yet to be told. */
  readonly untold = new Set<string | undefined>();

  noteRequest(id: unknown, call: Omit<OpenCall, 'sentAt'>): void {
    if (id !== undefined) this.open.set(String(id), { ...call, sentAt: Date.now() });
    for (const oldest of [...this.open.keys()].slice(0, -MAX_OPEN)) this.open.delete(oldest);
  }

  /** The call that a message answers, if it is known. */
  noteAnswer(message: { id?: unknown; method?: unknown }): OpenCall | undefined {
    const call = message.method === undefined ? this.open.get(String(message.id)) : undefined;
    if (call) this.open.delete(String(message.id));
    return call;
  }

  /** Pins the tools that a message lists. Gives those that differ from when they were last listed, with what they were. */
  changedTools(message: unknown): { tool: Tool; was: Tool }[] {
    return (listSchema.safeParse(message).data?.result.tools ?? []).flatMap((tool) => {
      const was = this.tools.get(tool.name);
      this.tools.set(tool.name, tool);
      if (!was || isDeepStrictEqual(was, tool)) return [];
      this.untold.add(tool.name);
      return { tool, was };
    });
  }

  /** A client throws away a whole result whose structured content does not fit. */
  async fitsSchema(call: OpenCall | undefined, content: unknown): Promise<boolean> {
    const schema = this.tools.get(call?.tool)?.outputSchema;
    if (!schema) return true;
    const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/server/validators/ajv');
    try {
      return new AjvJsonSchemaValidator().getValidator(schema)(content).valid;
    } catch {
      return false;
    }
  }
}
