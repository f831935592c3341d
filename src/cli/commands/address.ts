import { version } from '../../../package.json';
import type { Passage } from '../../schema/source';
import type { Core } from '../../screener/screener';
import { asParsedInput } from '../../sources/documents/document';
import type { ParsedInput } from '../../sources/parsed-input';
import { mayHoldProse } from '../../text/prose';
import { collect } from '../input';

const MAX_BYTES = 50_000_000;
const MAX_SECONDS = 30;
const MAX_REDIRECTS = 10;
/** What agents' fetchers ask for. Some sites answer them with other words than a browser gets. */
const HEADERS = { accept: 'text/markdown, text/html, */*', 'user-agent': `page-canary/${version}` };

export function isAddress(argument: string): boolean {
  return /^https?:\/\//i.test(argument);
}

/** The body that an agent's fetcher would get, and then the headers of every answer on the way to it. */
export async function readAddress(address: string, screener: Core): Promise<ParsedInput[]> {
  if (!URL.canParse(address)) throw new Error(`${address} is not a valid address. Check it.`);
  const signal = AbortSignal.timeout(MAX_SECONDS * 1000);
  const explain = (error: Error): never => {
    if (signal.aborted)
      throw new Error(`${address} did not finish within ${MAX_SECONDS} s. Download it, and screen the file.`);
    const cause =
      error.cause instanceof Error ? error.cause.message || (error.cause as NodeJS.ErrnoException).code : undefined;
    throw error instanceof TypeError
      ? new Error(`${address} could not be fetched (${cause ?? error.message}). Check the address and the network.`)
      : error;
  };
  const passages: Omit<Passage, 'id'>[] = [];
  let url = new URL(address);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url, { headers: HEADERS, redirect: 'manual', signal }).catch(explain);
    const { headers, status, body } = response;
    for (const [name, text] of headers)
      if (mayHoldProse(text))
        passages.push({ text, channel: 'header', where: name.slice(0, 40), hiding: 'markup', isApart: true });
    const location = status >= 300 && status < 400 ? headers.get('location') : null;
    if (location === null) {
      const bytes = await collect(
        body ?? [],
        MAX_BYTES,
        `${address} is over ${MAX_BYTES / 1e6} MB. Download it, and screen the file.`,
      ).catch(explain);
      const page = await screener.read({
        bytes,
        name: url.origin + url.pathname,
        type: headers.get('content-type') ?? undefined,
      });
      return [page, asParsedInput({ passages, gaps: response.ok ? [] : [{ code: 'http-status', status }] })];
    }
    await body?.cancel();
    if (!URL.canParse(location, url) || !isAddress(new URL(location, url).href))
      throw new Error(`${address} redirects to something that is not a web address, so it was not followed.`);
    url = new URL(location, url);
  }
  throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times. Screen the address that it ends at.`);
}
