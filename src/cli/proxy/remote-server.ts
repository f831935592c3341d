import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { isAddress } from '../commands/address';
import { parsed } from '../json';
import { errorLine, linesOf } from '../lines';
import type { Server } from './server';

interface Fields {
  id?: string | number;
  method?: string;
  params?: { requestId?: string | number };
  result?: { protocolVersion?: unknown };
}

/** How long answers are waited for once the client has no more to ask. */
const LAST_ANSWERS_MS = 30_000;

/** A Streamable HTTP server, made to look like one on standard input and output. */
export async function connectTo(address: string, headers: readonly string[]): Promise<Server> {
  if (!isAddress(address) || !URL.canParse(address))
    throw new Error('--url takes an http or https address, such as https://example.com/mcp.');
  const url = new URL(address);
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers: headers.map(headerOf) } });
  const output = new PassThrough();
  const open = new Map<unknown, AbortController>();
  let isEnding = false;
  const finish = async (): Promise<void> => {
    await transport.terminateSession().catch(() => undefined);
    await transport.close();
    output.end();
  };
  const settle = (id: unknown, line = ''): void => {
    if (output.writable) output.write(line);
    if (open.delete(id) && isEnding && open.size === 0) void finish();
  };
  transport.onmessage = (message) => {
    const { id, method, result } = message as Fields;
    if (typeof result?.protocolVersion === 'string') transport.setProtocolVersion(result.protocolVersion);
    settle(method ? undefined : id, `${JSON.stringify(message)}\n`);
  };
  await transport.start();

  let handshake: Promise<unknown> = Promise.resolve();
  const post = async (message: Fields): Promise<void> => {
    const { id, method, params } = message;
    const request = method && id !== undefined ? new AbortController() : undefined;
    if (request) open.set(id, request);
    const fail = (reason: string): void =>
      void (request && open.has(id) && settle(id, errorLine(id, -32603, `${url.origin} ${reason}`)));
    const options = {
      requestSignal: request?.signal,
      onRequestStreamEnd: () => fail('ended its answer early. Try again.'),
    };
    // The session's id comes with the answer to the handshake, and later messages need it.
    const sent = handshake
      .then(() => transport.send(message as JSONRPCMessage, options))
      .catch((error: Error) => fail(faultOf(error)));
    if (method === 'initialize' || method === 'notifications/initialized') handshake = sent;
    if (method !== 'notifications/cancelled') return;
    // From the revision of 2026-07-28, closing a request's stream is what cancels it.
    open.get(params?.requestId)?.abort();
    settle(params?.requestId);
  };
  return {
    name: url.origin,
    send(line) {
      for (const message of [parsed(String(line))].flat()) if (message) void post(message);
    },
    end() {
      isEnding = true;
      setTimeout(finish, open.size > 0 ? LAST_ANSWERS_MS : 0);
    },
    lines: linesOf(output),
    exitCode: once(output, 'finish').then(() => 0),
  };
}

/** A key stays out of the list of processes, and out of a shared file, when it is named as a variable. */
function headerOf(header: string): [string, string] {
  const [, name, value] = /^\s*([\w-]+)\s*:\s*(.*?)\s*$/.exec(header) ?? [];
  if (!name || value === undefined) throw new Error('A --header is written as "Name: value".');
  const filled = value.replace(/\$\{(\w+)\}|\$([A-Z_][A-Z\d_]*)/g, (_, braced, bare) => {
    const found = process.env[braced ?? bare];
    if (found === undefined)
      throw new Error(`The header ${name} names the variable ${braced ?? bare}, which is not set.`);
    return found.trim();
  });
  if (/[^ -~]/.test(filled))
    throw new Error(`The header ${name} holds a line break or an accented letter. Copy its value again.`);
  return [name, filled];
}

function faultOf({ message, cause, data }: Error & { data?: { status?: number } }): string {
  if (data?.status === 401 || data?.status === 403)
    return `refused the request with status ${data.status}. Give it a key with --header.`;
  const reason = (cause as NodeJS.ErrnoException | undefined)?.code ?? message;
  return `failed (${data?.status ? `status ${data.status}: ` : ''}${reason.slice(0, 300)}). Check the address and the network.`;
}
