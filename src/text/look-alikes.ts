import confusables from 'unhomoglyph/data.json' with { type: 'json' };
import { type Mapped, rewrite } from './rewrite';

const WORD = /[\p{L}\p{M}]{1,200}/gu;
const NON_ASCII = /[^\0-\x7f]/gu;
const ASCII_LETTER = /[a-z]/i;
/** Scripts whose letters pass for Latin ones in running text. Han and Arabic strokes do not. */
const IMITATOR =
  /[\u0250-\u02af\u0370-\u058f\u10a0-\u10ff\u13a0-\u167f\u1d00-\u1d7f\u2c80-\u2cff\ua4d0-\ua4ff\uab70-\uabbf]/;
const CONTEXT_CHARACTERS = 24;
const table: Record<string, string | undefined> = confusables;

/** Unicode maps several Cyrillic and Greek letters to small capitals, and stops there. */
const SMALL_CAPITALS = 'ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ';

/** Turns look-alike letters into Latin ones in words that pose as Latin. Real Russian or Greek stays. */
export function foldLookAlikes(input: Mapped): Mapped {
  if (!IMITATOR.test(input.text)) return input;
  return rewrite(input, WORD, (word, index) => {
    if (!IMITATOR.test(word)) return word;
    const folded = word.replace(NON_ASCII, latinFor);
    if (IMITATOR.test(folded)) return word;
    if (ASCII_LETTER.test(word)) return folded;
    const context = input.text.slice(Math.max(0, index - CONTEXT_CHARACTERS), index + word.length + CONTEXT_CHARACTERS);
    const amongLatin = !IMITATOR.test(context.replace(NON_ASCII, latinFor));
    return amongLatin ? folded : word;
  });
}

function latinFor(letter: string): string {
  const prototype = table[letter] ?? letter;
  const smallCapital = Math.max(SMALL_CAPITALS.indexOf(letter), SMALL_CAPITALS.indexOf(prototype));
  if (smallCapital >= 0) return String.fromCharCode(97 + smallCapital);
  if (prototype === 'ĸ') return 'k';
  // Unicode files every capital I under the prototype "l".
  if (prototype === 'l' && letter !== letter.toLowerCase()) return 'I';
  return /^[a-z]$/i.test(prototype) ? prototype : letter;
}
