import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { isConcealed } from '../schema/hiding';
import type { Finding } from '../schema/report';

/** Clipboards and text boxes change line endings. Synchronous, since a paste cannot wait for Web Crypto. */
export function hashOf(text: string): string {
  return cacheKey(text.replace(/\r\n?/g, '\n').trim());
}

/** The same words with the same neighbours: excusing a phrase in one place must not excuse it in an attack. */
export function dismissalKey({ before, text, after, span, hiding }: Finding): string {
  return hashOf(JSON.stringify([before, text, after, span.end - span.start, isConcealed(hiding)]));
}

/** A slice of a string keeps all of that string alive, so no cache holds the text that it was asked about. */
export function cacheKey(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}
