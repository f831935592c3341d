import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** Clipboards and text boxes change line endings. Synchronous, since a paste cannot wait for Web Crypto. */
export function hashOf(text: string): string {
  return cacheKey(text.replace(/\r\n?/g, '\n').trim());
}

/** A slice of a string keeps all of that string alive, so no cache holds the text that it was asked about. */
export function cacheKey(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}
