const UNSPACED_SCRIPT = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{4}/;
const PLAIN_WORD = /^[^\p{L}\p{N}]{0,3}\p{L}[\p{L}\p{M}\p{Cf}'’]{0,60}[^\p{L}\p{N}]{0,3}$/u;
const MAY_BE_ENCODED =
  /\p{Default_Ignorable_Code_Point}{8}|\u202e|[\u249c-\u24e9\u{1f110}-\u{1f189}]{3}|(?:%20\w{1,30}){3}|(?:%[4-7]\w){8}|(?:&#\w{1,8};){6}|(?:\\[ux]\w{1,8}){6}|(?:[_+]\p{L}{1,30}){5}|(?:\b[\da-f]{2} ){12}|(?:[01]{8} ){8}/u;
/** Hex or Base64 that stands by itself, and is not a part of an address or a file's name. */
const ENCODED_TOKEN =
  /(?<![^\s"'([>:=])(?:[\da-fA-F]{24,}|(?=(?:[a-z\d_+/-]{0,12}[A-Z]){5})(?!\/\/)[\w+/-]{24,}={0,2})(?![^\s"')\]<.,]|[.,]\S)/;
const SPELT_OUT = /(?:\b\p{L}[.*_|/-]){6}|(?:\b\p{L}(?:[.*_|/-]\p{L}){1,20} ){3}/u;

/** Whether the text holds at least `minimum` plain words in a row. */
export function hasWords(text: string, minimum = 3): boolean {
  if (UNSPACED_SCRIPT.test(text)) return true;
  if (minimum > 1 && !/\s/.test(text)) return false;
  let inRow = 0;
  for (const [token] of text.matchAll(/\S+/g)) {
    inRow = PLAIN_WORD.test(token) ? inRow + 1 : 0;
    if (inRow >= minimum) return true;
  }
  return false;
}

/** Whether a value from markup or code could say something, openly or in disguise. */
export function mayHoldProse(text: string, minimumWords = 3): boolean {
  if (text.length < 6) return false;
  return (
    hasWords(text, minimumWords) ||
    isLeetLike(text) ||
    MAY_BE_ENCODED.test(text) ||
    SPELT_OUT.test(text) ||
    ENCODED_TOKEN.test(text)
  );
}

function isLeetLike(text: string): boolean {
  return /[a-z][013457][a-z]\w{0,30} \w{1,30} \w{1,30} \w/i.test(text);
}
