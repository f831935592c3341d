const WIDTH = 3072;
/** In hundredths of a peak. */
const LEVELS = [-100, -72, -54, -41, -30, -21, -12, -4, 4, 12, 21, 30, 41, 54, 72, 100];

/**
 * Expands four-bit weights to the signed bytes that the runtime multiplies fastest: left at four bits, it is four times slower.
 * A group is a peak for each column, and then the codes of its `rows` in pairs. `tools/training/nibbles.py` writes them.
 */
export function expandNibbles(packed: Uint8Array, rows: number): Uint8Array {
  const groupBytes = WIDTH + (rows * WIDTH) / 2;
  if (packed.length % groupBytes !== 0)
    throw new Error('A model file of the detector has the wrong size. Install Page Canary again.');
  const values = Uint8Array.from({ length: 128 * 16 }, (_, index) =>
    Math.floor(((index >> 4) * (LEVELS[index & 15] as number) + 50) / 100),
  );
  const bytes = new Uint8Array((packed.length / groupBytes) * rows * WIDTH);
  for (let peaks = 0, to = 0; peaks < packed.length; peaks += groupBytes)
    for (let codes = peaks + WIDTH; codes < peaks + groupBytes; codes += WIDTH / 2, to += WIDTH)
      expandRow(packed, peaks, codes, values, bytes, to);
  return bytes;
}

/** A function that is called often is optimised sooner than one long loop. */
function expandRow(
  packed: Uint8Array,
  peaks: number,
  codes: number,
  values: Uint8Array,
  bytes: Uint8Array,
  to: number,
): void {
  for (let column = 0; column < WIDTH; column += 2) {
    const pair = packed[codes + (column >> 1)] as number;
    bytes[to + column] = values[((packed[peaks + column] as number) << 4) | (pair >> 4)] as number;
    bytes[to + column + 1] = values[((packed[peaks + column + 1] as number) << 4) | (pair & 15)] as number;
  }
}
