import { ModelFault } from './fault';

/** A model server, and how to speak of its faults. */
export interface Server {
  name: string;
  address: string;
  /** Remedies that differ from one kind of server to the next. */
  ifUnreachable: string;
  ifRefused: string;
  ifMissing: string;
  /** The operator typed the address, which may then be the fault. */
  isOwnAddress?: boolean;
  /** Set for a call that asks nothing of a model, so that a longer wait or a smaller model would not help. */
  ifStalled?: string;
}

export interface Limits {
  seconds: number;
  signal?: AbortSignal;
}

const OVERFLOW = /context (?:length|window|size)|context_length|too long/i;
const OUT_OF_CREDIT = /insufficient_quota|credit balance|billing_error/i;
const MODEL_GONE = /model_(?:not_found|decommissioned|deprecated)/;
const USUAL_WAIT_MS = 500;
const RETRY_SHARE = 0.7;

/** Runs one exchange with a `fetch` that is bound to the limits, and turns every failure into a `ModelFault`. */
export async function exchange<T>(
  server: Server,
  limits: Limits,
  talk: (send: typeof fetch) => Promise<T>,
): Promise<T> {
  const deadline = AbortSignal.timeout(Math.ceil(limits.seconds * 1000));
  const signal = limits.signal ? AbortSignal.any([limits.signal, deadline]) : deadline;
  // A second try needs time for its own answer.
  const latestRetry = Date.now() + limits.seconds * 1000 * RETRY_SHARE;
  const send: typeof fetch = async (input, init) => {
    // A redirect could carry the text, and a key, to another machine.
    const ask = (): Promise<Response> => fetch(input, { ...init, signal, redirect: 'manual', credentials: 'omit' });
    const first = await ask();
    if (first.ok) return first;
    const fault = await refusal(server, first);
    const waitMs = retryAfterMs(first.headers);
    if (fault.kind !== 'busy' || Date.now() + waitMs > latestRetry) throw fault;
    await sleep(waitMs, signal);
    const second = await ask();
    if (!second.ok) throw await refusal(server, second);
    return second;
  };
  try {
    return await talk(send);
  } catch (error) {
    limits.signal?.throwIfAborted();
    if (error instanceof ModelFault) throw error;
    if (deadline.aborted && server.ifStalled)
      throw new ModelFault(
        'stalled',
        `${server.name} at ${server.address} takes the connection, and does not answer. ${server.ifStalled}`,
      );
    if (deadline.aborted) {
      throw new ModelFault(
        'timeout',
        `${server.name} did not answer within ${Number(limits.seconds.toFixed(1))} s. Raise timeout_seconds, or use a smaller model.`,
      );
    }
    if (error instanceof TypeError) {
      throw new ModelFault(
        server.isOwnAddress ? 'elsewhere' : 'unreachable',
        `${server.name} is not reachable at ${server.address}. ${server.ifUnreachable}`,
      );
    }
    throw wrongServer(server);
  }
}

export function isLoopback(address: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(new URL(address).hostname);
}

/** `Retry-After` is a number of seconds or a date. */
function retryAfterMs(headers: Headers): number {
  const given = headers.get('retry-after') ?? '';
  const waitMs = /^[\d.]+$/.test(given) ? Number(given) * 1000 : Date.parse(given) - Date.now();
  return Number.isNaN(waitMs) ? USUAL_WAIT_MS : waitMs;
}

function sleep(ms: number, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal.addEventListener('abort', () => resolve(clearTimeout(timer)));
  });
}

function wrongServer({ name, address }: Server): ModelFault {
  return new ModelFault(
    'garbled',
    `The reply from ${address} was not an ${name} answer. Check the address and its port.`,
  );
}

async function refusal(server: Server, response: Response): Promise<ModelFault> {
  const { status } = response;
  const body = await response.text();
  const { name, address, ifRefused, ifMissing } = server;
  // A model server explains its errors in JSON. Any other server knows no such path or method.
  if ([404, 405, 501].includes(status) && !/^\s*\{[^]*"error"/.test(body)) return wrongServer(server);
  if (status === 401 || status === 403)
    return new ModelFault('refused', `${name} at ${address} refused the request (${status}). ${ifRefused}`);
  if (status === 404 || status === 410 || (status === 400 && MODEL_GONE.test(body)))
    return new ModelFault('missing', ifMissing);
  if (status === 402 || OUT_OF_CREDIT.test(body))
    return new ModelFault('other', `The ${name} account has no credit left. Check its billing.`);
  if (status === 429) {
    const minutes = Math.ceil(retryAfterMs(response.headers) / 60_000);
    const wait = minutes > 1 ? `${minutes} minutes` : 'a minute';
    return new ModelFault('busy', `${name} is limiting the rate of requests (429). Wait ${wait}, and try again.`);
  }
  if (status === 503 || status === 529)
    return new ModelFault('busy', `${name} is busy (${status}). Try again shortly.`);
  if (status === 413 || (status === 400 && OVERFLOW.test(body))) {
    return new ModelFault('overflow', "The text does not fit the model's context. Give the model a longer context.");
  }
  if (status === 400)
    return new ModelFault('other', `${name} could not take the request (400). Check that the model is a chat model.`);
  if (status < 400) return new ModelFault('other', `${address} redirects elsewhere. Use the address that it leads to.`);
  return new ModelFault('other', `${name} at ${address} failed (${status}). Try again, or see its log or status page.`);
}
