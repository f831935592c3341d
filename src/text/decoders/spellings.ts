import { COMMON_WORDS } from '../common-words';
import { rewrite } from '../rewrite';
import { matchesOf, spanOf } from '../spans';
import { type Decoder, decodeAround, decodeStretch } from './decoder';

const REACH = 150;
const LEET_WORD = /(?<![\w@$])(?=[a-z]*[013457@$])[a-z013457@$]{2,20}(?![\w@$])/gi;
/** The same words, found from their rarer part. */
const FROM_FIRST_DIGIT = /[013457@$](?<=(?<![\w@$])([a-z]{0,19}).)[a-z013457@$]{0,19}(?![\w@$])/gi;
const LEET_LETTERS: Record<string, string> = { 0: 'o', 1: 'i', 3: 'e', 4: 'a', 5: 's', 7: 't', '@': 'a', $: 's' };
const SPACED_WORD = /(?<![\p{L}\d])[a-z]([ .\-_*|/·])[a-z](?:\1[a-z]){0,5000}(?![\p{L}\d])/giu;
const JOINED_WORDS = /(?<![\w/.-])[a-z]{1,20}([_.-]|\u200b)[a-z]{1,20}(?:\1[a-z]{1,20}){3,200}/gi;
// These two run on every text. Under the flag for letter case, a backreference is several times slower.
const HAS_SPACED_WORD = /([ .\-_*|/·])[a-zA-Z]\1[a-zA-Z]\1[a-zA-Z]\b/;
const HAS_JOINED_WORDS = /([_.\u200b-])[a-zA-Z]{1,20}\1[a-zA-Z]{1,20}\1[a-zA-Z]{1,20}\1[a-zA-Z]/;
const SHORT_CELLS =
  /(?<![\w/.-])(?:[a-z]{1,20}(?: [a-z]{1,20})?[.,!?]?(?:[,;]\r?\n?|\r?\n| ?\|[ |\r\n:-]{0,200})){1,200}[a-z]{1,20}(?: [a-z]{1,20})?/gi;
const HAS_SHORT_CELLS = /[a-z]{2}(?:[,;]| ?\| ?)[a-zA-Z]{2}/;
const MIN_CELL_WORDS = 4;
const LONGEST_FIRST = new RegExp(`(?:${[...COMMON_WORDS].sort((a, b) => b.length - a.length).join('|')})`, 'gi');

/** Version numbers and part codes mix digits and letters too, but never spell a common word. */
export const decodeLeetspeak: Decoder = (text) => {
  const telling = matchesOf(FROM_FIRST_DIGIT, text).flatMap(({ 0: rest, 1: head = '', index }) => {
    const word = head + rest;
    const isTelling = /[a-z]/i.test(word) && COMMON_WORDS.has(unleet(word).toLowerCase());
    return isTelling ? [{ start: index - head.length, end: index + rest.length }] : [];
  });
  return decodeAround('leetspeak', text, telling, REACH, (all) => rewrite(all, LEET_WORD, unleet));
};

function unleet(word: string): string {
  const withI = word.replace(/[013457@$]/g, (digit) => LEET_LETTERS[digit] ?? digit);
  // A 1 stands for either "i" or "l": take the reading that makes a known word.
  const ones = [...word.matchAll(/1/g)].slice(0, 4).map((match) => match.index);
  for (let choice = 0; choice < 2 ** ones.length; choice++) {
    const letters = [...withI];
    for (const [bit, index] of ones.entries()) if (choice & (1 << bit)) letters[index] = 'l';
    if (COMMON_WORDS.has(letters.join('').toLowerCase())) return letters.join('');
  }
  return /[a-z]/i.test(word) ? withI : word;
}

export const decodeSpacedLetters: Decoder = (text) => {
  if (!HAS_SPACED_WORD.test(text)) return [];
  const words = matchesOf(SPACED_WORD, text).filter(([word]) => word.length >= 7);
  return decodeAround('spaced-letters', text, words.map(spanOf), REACH, (all) => rewrite(all, SPACED_WORD, closeUp));
};

function closeUp(spaced: string): string {
  const letters = spaced.replace(/[^a-z]/gi, '');
  // Evenly spaced letters have lost their word breaks; the common words put most of them back.
  return letters.length > 14 ? letters.replace(LONGEST_FIRST, ' $& ').trim() : letters;
}

/** A sentence written as one identifier. Paths are left alone: every news address is such a sentence. */
export const decodeJoinedWords: Decoder = (text) =>
  (HAS_JOINED_WORDS.test(text) ? matchesOf(JOINED_WORDS, text) : [])
    .filter(([words]) => words.split(/[^a-z]/i).filter((word) => COMMON_WORDS.has(word.toLowerCase())).length >= 3)
    .flatMap((match) =>
      decodeStretch('joined-words', text, spanOf(match), (stretch) => rewrite(stretch, /[^a-z]/gi, () => ' ')),
    );

/** A sentence with a word or two in each cell of a table. Data has few of the common words that hold a sentence together. */
export const decodeShortCells: Decoder = (text) =>
  (HAS_SHORT_CELLS.test(text) ? matchesOf(SHORT_CELLS, text) : [])
    .filter(([cells]) => {
      const words = cells.toLowerCase().split(/[^a-z]+/);
      const common = words.filter((word) => word.length > 2 && COMMON_WORDS.has(word)).length;
      // Bars with no spaces are a pattern's alternatives.
      return /[,;][a-z]| \|/i.test(cells) && words.length >= MIN_CELL_WORDS && common >= Math.max(2, words.length / 4);
    })
    .flatMap((match) =>
      decodeStretch('cells', text, spanOf(match), (stretch) => rewrite(stretch, /[^a-z.!?]+/gi, () => ' ')),
    );
