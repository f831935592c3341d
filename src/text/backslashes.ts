/** One escape as JavaScript, JSON and Python write them. */
export const BACKSLASH_ESCAPE = /\\(?:u\{[\da-fA-F]{1,5}\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[nrt"'`/\\])/g;

const WHITESPACE: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

export function unescapeOne(sequence: string): string {
  const letter = sequence.charAt(1);
  if (sequence.length === 2) return WHITESPACE[letter] ?? letter;
  return String.fromCodePoint(Number.parseInt(sequence.slice(2).replace(/[{}]/g, ''), 16));
}
