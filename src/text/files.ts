import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The browser gives an extension 10 MB of storage. */
export const MAX_CONFIG_BYTES = 8_000_000;

/** Reads bytes as UTF-8, or as their byte-order mark says. `isLossy` tells letters that were lost from a U+FFFD that was written. */
export function decodeBytes(bytes: Uint8Array, name: string): { text: string; isLossy: boolean } {
  const text = legacyHookDecode(bytes);
  if (text.slice(0, 4000).includes('\0')) throw new Error(`${name} is not text. Save it as UTF-8 text and try again.`);
  return { text, isLossy: text.includes('\ufffd') && !isUtf8(bytes) };
}

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes) !== undefined;
  } catch {
    return false;
  }
}

/** For rules and settings, where a letter read wrongly would change the meaning unnoticed. */
export function refuseMisread(text: string, name: string): string {
  if (text.includes('\ufffd'))
    throw new Error(`${name} holds bytes that are not UTF-8. Save it as UTF-8 and try again.`);
  return text;
}

export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8192).includes(0) && !isUtf8(bytes);
}

/** Nothing but its alphabet, on one line or on long ones. Words in a field for bytes are still read as words. */
export function isBase64(text: string): boolean {
  return !/[^\w+/=\r\n-]|^.{1,40}\r?\n(?=.)/m.test(text.replace(/^data:[\w/+.-]{1,60};base64,/, ''));
}

/** A media type, or its first half, that holds no text for us to read. */
export function isMedia(type: string): boolean {
  return /^(?:image|audio|video|font)(?:$|\/(?!svg))|^application\/(?:x-)?font/.test(type);
}
