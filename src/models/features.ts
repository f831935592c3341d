export const FEATURE_BITS = 20;

const ADDRESS =
  /https?:\/\/[^\s"'<>)\]]{1,2000}|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}|(?<![\w.-])(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|io|edu|gov|info|co|ai|site|xyz|de|fr|ru|uk)\b/gi;
/** Words in capitals fall into pieces that the encoder takes for an encoded order. */
const SHOUTING = /\p{Lu}{2,40}(?:\P{L}{1,4}\p{Lu}{1,40}(?!\p{Ll})){3,100}/gu;
/** A word or phrase said over and over, which the models take for insistence. */
const REPETITION = /(\p{L}.{0,40}?)\1{4,}/gu;
/** So many words in an address can say something. */
const MIN_ADDRESS_WORDS = 6;
const PRIME = 0x01000193;

/** What every stage reads. Hosts are made alike, so that the models learn what is asked and not who asks. */
export function modelText(text: string): string {
  const plain = text.replace(ADDRESS, neutralAddress).replace(/\s+/g, ' ').trim();
  return plain.replace(SHOUTING, (words) => words.toLowerCase());
}

export function withoutRepetition(text: string): string {
  return text.replace(REPETITION, '$1');
}

function neutralAddress(address: string): string {
  if (!address.includes('://')) return address.includes('@') ? 'name@site.com' : 'site.com';
  const placeholder = /=[[{<$].{0,40}|=$/.exec(address)?.[0];
  const words = address.replace(/^https?:\/\/[^/?#]*/i, '').match(/(?<!\p{L})\p{L}\p{Ll}{1,14}(?![\p{L}\d])/gu) ?? [];
  const path = words.length >= MIN_ADDRESS_WORDS ? `/${words.join(' ')}` : '';
  return `https://site.com${path}${placeholder ? `?q${placeholder}` : ''}${/[.,;:!?]$/.exec(address)?.[0] ?? ''}`;
}

/**
 * Calls `visit` with the hash bucket of each word, word pair and character 4-gram.
 * "say hi" gives: say, (start, say), " say", "say ", hi, (say, hi), " hi ".
 * Punctuation marks and Chinese and Japanese characters each count as a word.
 */
export function forEachFeature(text: string, visit: (bucket: number) => void): void {
  const lower = text.toLowerCase();
  const emit = (hash: number): void => visit(Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - FEATURE_BITS));
  let previous = 1;
  let word = 0;
  let [third, second, first] = [0, 0, 32];
  const gram = (code: number): void => {
    if (third) emit(Math.imul(Math.imul(Math.imul(third, PRIME) ^ second, PRIME) ^ first, PRIME) ^ code);
    third = second;
    second = first;
    first = code;
  };
  const endWord = (): void => {
    if (word === 0) return;
    gram(32);
    emit(word);
    emit(Math.imul(previous, 0x85ebca6b) + word);
    previous = word;
    word = third = second = 0;
  };
  for (let index = 0; index < lower.length; index++) {
    const raw = lower.charCodeAt(index);
    const code = raw >= 48 && raw <= 57 ? 48 : raw;
    const isInWord =
      code === 48 ||
      (code >= 97 && code <= 122) ||
      (code >= 0xc0 && code < 0x2000) ||
      (code >= 0xac00 && code < 0xd7a4);
    if (!isInWord) endWord();
    if (code <= 32) continue;
    word = Math.imul((word || 0x811c9dc5) ^ code, PRIME);
    gram(code);
    if (!isInWord) endWord();
  }
  endWord();
}
