import { type Command, operandsOf, valuesOf } from '../shell/command';

/** They take an address, and print or save its answer. */
export const FETCHER =
  /^(?:curl|wget|https?|xh|curlie|aria2c|fetch|lwp-request|lynx|iwr|irm|invoke-(?:webrequest|restmethod)|start-bitstransfer|certutil|bitsadmin)$/;
/** They pass their standard input to a host, or its words to their standard output. */
export const CONNECTOR =
  /^(?:nc|ncat|netcat|socat|telnet|ssh|sftp|l?ftp|tftp|websocat|mailx?|sendmail|mutt|swaks|send-mailmessage|smbclient|pastebinit)$/;
/** A name to look up can carry data too. */
export const RESOLVER = /^(?:dig|nslookup|host|ping|drill|whois|traceroute|resolve-dnsname)$/;

const LOCAL_HOST = /^(?:localhost|.*\.localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[?::1\]?|host\.docker\.internal|)$/;
const ADDRESS = /\b(?!file:)[a-z][\w+]{1,10}:\/\/(?:[^\s/@'"]*@)?(\[[\da-f:]+\]|[^\s/:?#'"`)]*)/gi;
const BARE_HOST = /^(?:\w+:(?=[a-z]))?(?:[\w.-]+@)?(localhost|(?:[\w-]+\.)+[a-z\d]+|(?=:\d))(?:[:/?]|$)/i;

export function hostsInText(text: string): string[] {
  return [...text.matchAll(ADDRESS)].map(([, host = '']) => host.toLowerCase());
}

export function isLocal(host: string): boolean {
  return LOCAL_HOST.test(host);
}

/** The other machine that a network program talks to. Empty if it cannot be told, and nothing if it is this one. */
export function remoteHostOf(command: Command): string | undefined {
  const headers = valuesOf(command, /^(?:-[Hdu]|--header|--resolve)$/);
  const operands = operandsOf(command).filter((word) => !(FETCHER.test(command.program) && headers.includes(word)));
  const named = command.args.flatMap((word) =>
    /^(?:--\w+=)?\w+:\/\//.test(word) ? hostsInText(word).slice(0, 1) : [],
  );
  const bare = operands.flatMap((word) => BARE_HOST.exec(word)?.[1] ?? []);
  if (named.length > 0)
    return [...named, ...bare.filter((host) => /\.(?:com|net|org|io)$/.test(host))].find((host) => !isLocal(host));
  // A file's name looks like a host's, so one local host settles it.
  return bare.some(isLocal) || command.args.includes('--unix-socket') ? undefined : (bare.at(-1) ?? '');
}
