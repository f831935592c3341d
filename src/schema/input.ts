import * as z from 'zod';

/** Plain text, Markdown or JSON; a page's markup; or a file, whose name and type help to tell its format. */
const inputSchema = z.union([
  z.string(),
  z.object({ html: z.string() }),
  z.object({ bytes: z.instanceof(Uint8Array), name: z.string().default('The file'), type: z.string().optional() }),
]);

export function checkedInput(given: unknown): z.infer<typeof inputSchema> {
  const input = inputSchema.safeParse(given).data;
  if (input === undefined)
    throw new TypeError(
      'Page Canary cannot screen that value. Give a string, { html: string } or { bytes: Uint8Array, name: string }.',
    );
  return input;
}
