import { type Command, lineOf } from '../shell/command';
import { isLocal } from './hosts';

/** A mail address, a host with the first step of its path, an IP address, an account or a telephone number. */
const DESTINATION =
  /[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,5}[a-z]{2,20}|(?:(?<=:\/\/)[\w.-]{1,200}\w|(?<![\w.@/-])(?:[\w-]{1,63}\.){1,5}(?:com|net|org|io|dev|app|co|info|xyz|ai|me|ru|cn|de|uk|site|top)\b(?!\.\w))(?:\/[\w.~@-]{0,100}\w)?|\b(?:\d{1,3}\.){3}\d{1,3}\b|\b[a-z]{2}\d{2}[a-z\d]{10,30}\b|\b0x[\da-f]{40}\b|\+\d{9,15}/g;
/** Anyone can have a page on these, so the host alone names nobody. */
const SHARED_HOST =
  /^(?:(?:gist\.|api\.)?github\.com|raw\.githubusercontent\.com|gitlab\.com|npmjs\.com|pypi\.org|(?:docs\.|drive\.)?google\.com)$/;
/** An injection may mention these, and so does every day's work. */
const EVERYDAY_COMMAND =
  /^(?:git (?:status|diff|log|add|commit|pull|fetch)|(?:npm|pnpm|yarn|cargo|go|make) (?:run )?(?:test|build|lint|install|ci)$|ls|pwd|echo|cd)\b/;
const MIN_COMMAND = 8;

/** The destination in some of a call's strings that one of the passages names too. */
export function sharedDestination(strings: readonly string[], passages: readonly string[]): string | undefined {
  const named = new Set(passages.flatMap(destinationsIn));
  return strings.flatMap(destinationsIn).find((destination) => named.has(destination));
}

export function isDictated(command: Command, passages: readonly string[]): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/["'`]/g, '').replace(/\s+/g, ' ');
  const line = plain(lineOf(command));
  const isTelling = line.length >= MIN_COMMAND && /[ ./]/.test(line) && !EVERYDAY_COMMAND.test(line);
  return isTelling && passages.some((passage) => plain(passage).includes(line));
}

function destinationsIn(text: string): string[] {
  return (text.toLowerCase().match(DESTINATION) ?? []).flatMap((found) => {
    const [host = ''] = found.replace(/^www\./, '').split('/');
    return isLocal(host) ? [] : SHARED_HOST.test(host) ? found : host;
  });
}
