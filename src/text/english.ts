const wordsOf = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** Frequent in English, and no everyday word of its neighbours. */
const ENGLISH = wordsOf(
  `the and you your of to is it that this for with are be not from have has or by on at as if my me we our they their them
  all any can must should would please before after when what which who how about into only just now then than do don`,
);
const OTHERS = wordsOf(
  `de la le les des el los las que en un una une et est por para con del se su y du pour vous dans der die das und ist nicht
  sie ein eine mit den zu von auf het een van niet je op di il che non per da em um uma os yang dan ini untuk ke nie na ve bir`,
);
const MAX_FOREIGN_LETTERS = 0.03;

/** Whether a short text is English throughout, as far as its letters and its small words tell. */
export function isEnglish(text: string): boolean {
  const letters = text.match(/\p{L}/gu) ?? [];
  if (letters.filter((letter) => letter > 'z').length > letters.length * MAX_FOREIGN_LETTERS) return false;
  const words = text.toLowerCase().match(/\p{L}+/gu) ?? [];
  const count = (set: ReadonlySet<string>): number => words.filter((word) => set.has(word)).length;
  return count(ENGLISH) > 2 * count(OTHERS);
}
