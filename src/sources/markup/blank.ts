import { type CodeReader, inAttribute, isAddressIn } from './carriers';
import { COMMENT_OR_STRING, proseInCode, withoutCssEscapes } from './prose-in-code';

const MAX_NESTING = 3;

/** An attribute's value without `text`: an address keeps its path, JSON keeps its shape, and anything else is emptied. */
export function attributeWithout(tag: string, name: string, value: string, text: string): string {
  if (![...inAttribute(tag, name, value).texts].some((found) => found.trim() === text)) return value;
  if (isAddressIn(name, value)) return value.replace(/[?#].*/, '');
  const blanked = holdsJson(value) ? blankInCode(value, text) : value;
  return blanked === value ? '' : blanked;
}

/** JSON, or a plain value, with `left` in place of the string `text`. It is as it was if it has no such string. */
export function withReplaced(source: string, text: string, left: string): string {
  if (source.trim() === text) return source.replace(text, () => left);
  const written = (words: string): string => JSON.stringify(words).slice(1, -1);
  return source.replaceAll(written(text), () => written(left));
}

/** A script, a style sheet or embedded data without `text`, and still valid wherever it can be. */
export function codeWithout({ read }: CodeReader, code: string, text: string): string {
  const holds = (left: string): boolean => [...read(left)].some((found) => found.trim() === text);
  if (!holds(code)) return code;
  return (
    [blankInCode(code, text), code.replaceAll(text, ''), blankInCode(withoutCssEscapes(code), text)].find(
      (left) => !holds(left),
    ) ?? ''
  );
}

/** JavaScript, JSON or CSS with the strings and comments that say `text` emptied, and otherwise as valid as it was. */
function blankInCode(source: string, text: string, nesting = 0): string {
  return source.replace(COMMENT_OR_STRING, (token) => {
    if (!says(token, text)) return token;
    if (token.startsWith('/')) return token.startsWith('//') ? '//' : '/**/';
    const quote = token.charAt(0);
    return (nesting < MAX_NESTING && blankInNestedJson(token, text, nesting)) || quote + quote;
  });
}

/** Frameworks pack their whole state into one string. */
function blankInNestedJson(token: string, text: string, nesting: number): string | undefined {
  try {
    const value: string = JSON.parse(token);
    if (!holdsJson(value)) return undefined;
    const blanked = JSON.stringify(blankInCode(value, text, nesting + 1)).replaceAll('<', '\\u003c');
    return says(blanked, text) ? undefined : blanked;
  } catch {
    return undefined;
  }
}

function holdsJson(value: string): boolean {
  return /^[^\s"]{0,12}\s*[[{]/.test(value) && value.includes('"');
}

function says(code: string, text: string): boolean {
  return code.length >= text.length / 2 && [...proseInCode(code)].some((prose) => prose.trim() === text);
}
