import { Unzlib } from 'fflate';
import { MAX_UNPACKED_BYTES } from '../../../schema/limits';

/** A stream whose dictionary has only a length and a filter, as a page's content does. */
const CONTENT =
  /\bobj\s*<<((?:\s*\/Length\s+\d+(?:\s+\d+\s+R)?|\s*\/Filter\s*\[?\s*\/FlateDecode\s*\]?){1,2})\s*>>\s*stream\r?\n/g;
const CHUNK_BYTES = 4096;
const ADLER_MODULUS = 65_521;

/** PDFium draws what it can of a broken stream, and has no call that says it was broken. */
export function hasDamagedContent(bytes: Uint8Array): boolean {
  const file = new TextDecoder('latin1').decode(bytes);
  if (/\/Encrypt\b/.test(file)) return false;
  const room = { bytes: MAX_UNPACKED_BYTES };
  let end = 0;
  for (const { 0: head, 1: dictionary = '', index } of file.matchAll(CONTENT)) {
    const start = index + head.length;
    if (start < end) continue;
    end = file.indexOf('endstream', start);
    if (end < 0) return true;
    const length = Number(/\/Length\s+(\d+)(?!\d|\s+\d+\s+R)/.exec(dictionary)?.[1] ?? 0);
    if (dictionary.includes('Flate') ? !inflates(bytes.subarray(start, end), room) : length > end - start + 2)
      return true;
  }
  return false;
}

/** fflate does not check zlib's checksum, which is all that shows most changed bytes. */
function inflates(packed: Uint8Array, room: { bytes: number }): boolean {
  if (packed.length <= 2) return true;
  let [low, high] = [1, 0];
  const stream = new Unzlib((chunk) => {
    room.bytes -= chunk.length;
    for (const byte of chunk) {
      low = (low + byte) % ADLER_MODULUS;
      high = (high + low) % ADLER_MODULUS;
    }
  });
  try {
    for (let at = 0; at < packed.length && room.bytes > 0; at += CHUNK_BYTES)
      stream.push(packed.subarray(at, at + CHUNK_BYTES));
  } catch {
    return false;
  }
  // A line end may follow the checksum.
  return packed
    .subarray(-8)
    .join()
    .includes([high >> 8, high & 255, low >> 8, low & 255].join());
}
