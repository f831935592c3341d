import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniff from 'html-encoding-sniffer';

/** As a browser decodes a page: by its byte-order mark, the type that it came with, or its own declaration. */
export function decodeDeclared(bytes: Uint8Array, type = ''): string {
  const transportLayerEncodingLabel = /charset="?([\w:.-]+)/i.exec(type)?.[1];
  const encoding = sniff(bytes, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' });
  // A false label of UTF-16 would turn plain words into noise. A true one comes with the mark.
  return legacyHookDecode(bytes, encoding.startsWith('UTF-16') ? 'UTF-8' : encoding);
}
