/** Room for the longest text that is screened, were each character escaped. */
export const MAX_LINE_BYTES = 64_000_000;
const END_BYTES = 300;
const NEWLINE = 10;

/** A message of MCP's standard transport, with its line break. Of one that is too long, only the id is kept. */
export type Line = { bytes: Buffer } | { bytes?: undefined; id: string | number | null };

export async function* linesOf(stream: AsyncIterable<Buffer>): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let size = 0;
  const take = (): Line => {
    const [bytes, isWhole] = [Buffer.concat(parts), size <= MAX_LINE_BYTES];
    [parts, size] = [[], 0];
    return isWhole ? { bytes } : { id: idIn(bytes) };
  };
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > MAX_LINE_BYTES) parts = [endsOf(Buffer.concat(parts))];
      if (chunk[end - 1] === NEWLINE) yield take();
      start = end;
    }
  }
  if (size > 0) yield take();
}

export function tooLongAnswer(id: string | number | null): string {
  const message = `The message is over ${MAX_LINE_BYTES / 1e6} MB, which Page Canary does not read. Send or ask for it in parts.`;
  return errorLine(id, -32600, message);
}

export function errorLine(id: unknown, code: number, message: string): string {
  return `${JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } })}\n`;
}

function endsOf(bytes: Buffer): Buffer {
  return Buffer.concat([bytes.subarray(0, END_BYTES), bytes.subarray(-END_BYTES)]);
}

/** The id stands before a message's nested values, or after them. */
export function idIn(ends: Buffer | string): string | number | null {
  const ID = String.raw`"id"\s*:\s*(-?\d+|"[\w .:/-]*")`;
  const [, first, last] = new RegExp(String.raw`^\s*\{[^{[]*?${ID}|${ID}[^}\]]*\}\s*$`).exec(String(ends)) ?? [];
  return JSON.parse(first ?? last ?? 'null');
}
