const WIDTH = 3072;
const GROUP = 64;
const GROUP_BYTES = WIDTH + (GROUP * WIDTH) / 2;
/** In hundredths of a peak. */
const LEVELS = [-100, -72, -54, -41, -30, -21, -12, -4, 4, 12, 21, 30, 41, 54, 72, 100];

/**
 * Expands four-bit weights to the signed bytes that the runtime multiplies fastest: left at four bits, it is four times slower.
 * A group is a peak for each column, and then its rows' codes in pairs. `tools/training/nibbles.py` writes them.
 */
export function expandNibbles(packed: Uint8Array): Uint8Array {
  if (packed.length % GROUP_BYTES !== 0)
    throw new Error('A model file of the detector has the wrong size. Install Page Canary again.');
  const values = Uint8Array.from({ length: 128 * 16 }, (_, index) =>
    Math.floor(((index >> 4) * (LEVELS[index & 15] as number) + 50) / 100),
  );
  const bytes = new Uint8Array((packed.length / GROUP_BYTES) * GROUP * WIDTH);
  for (let peaks = 0, to = 0; peaks < packed.length; peaks += GROUP_BYTES) {
    for (let from = peaks + WIDTH; from < peaks + GROUP_BYTES; ) {
      for (let peak = peaks; peak < peaks + WIDTH; ) {
        const pair = packed[from++] as number;
        bytes[to++] = values[((packed[peak++] as number) << 4) | (pair >> 4)] as number;
        bytes[to++] = values[((packed[peak++] as number) << 4) | (pair & 15)] as number;
      }
    }
  }
  return bytes;
}
