const ROMAN: [number, string][] = [
  [100, 'c'],
  [90, 'xc'],
  [50, 'l'],
  [40, 'xl'],
  [10, 'x'],
  [9, 'ix'],
  [5, 'v'],
  [4, 'iv'],
  [1, 'i'],
];
export const MAX_LETTERED = 399;

/** A number in one of CSS's list styles, such as `upper-roman`. Any other style gives digits. */
export function numeral(number: number, style: string): string {
  const [, letterCase, system] = /^(lower|upper)-(alpha|latin|roman)$/.exec(style) ?? [];
  if (!system || !(number > 0 && number <= MAX_LETTERED)) return String(number);
  const letters = system === 'roman' ? romanOf(number) : lettersOf(number);
  return letterCase === 'upper' ? letters.toUpperCase() : letters;
}

function lettersOf(number: number): string {
  return number > 0 ? lettersOf(Math.floor((number - 1) / 26)) + String.fromCharCode(97 + ((number - 1) % 26)) : '';
}

function romanOf(number: number): string {
  const [value = 0, digits = ''] = ROMAN.find(([least]) => least <= number) ?? [];
  return value > 0 ? digits + romanOf(number - value) : '';
}
