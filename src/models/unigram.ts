/** Gives the ids of a text's pieces, between the two that mark its ends. */
export type Tokenize = (text: string) => number[];

const [START, END, UNKNOWN] = [0, 2, 3];
const WORD_START = '\u2581';
/** In UTF-16 units. */
const LONGEST_PIECE = 16;
/** A character that no piece has costs this much more than the rarest piece. */
const UNKNOWN_PENALTY = 10;

/**
 * SentencePiece's unigram tokenizer, which splits each word into its likeliest pieces.
 * That of @huggingface/tokenizers gives the same ids, but first builds a trie that takes 60 MB and a tenth of a second.
 */
export function unigramTokenizer(pieces: readonly [piece: string, score: number][]): Tokenize {
  const ids = new Map<string, number>();
  for (const [id, [piece]] of pieces.entries()) if (id > UNKNOWN) ids.set(piece, id);
  const unknownScore = pieces.reduce((least, [, score]) => Math.min(least, score), 0) - UNKNOWN_PENALTY;

  function split(word: string): number[] {
    // The best way to reach each place in the word.
    const best = new Map([[0, { score: 0, id: START, from: 0 }]]);
    for (let from = 0; from < word.length; from++) {
      const before = best.get(from);
      if (!before) continue;
      const afterOne = from + String.fromCodePoint(word.codePointAt(from) ?? 0).length;
      for (let to = afterOne; to <= Math.min(word.length, from + LONGEST_PIECE); to++) {
        const id = ids.get(word.slice(from, to)) ?? UNKNOWN;
        if (id === UNKNOWN && to > afterOne) continue;
        const score = before.score + (id === UNKNOWN ? unknownScore : (pieces[id]?.[1] ?? 0));
        if (score > (best.get(to)?.score ?? -Infinity)) best.set(to, { score, id, from });
      }
    }
    const found: number[] = [];
    for (let step = best.get(word.length); step && step.id !== START; step = best.get(step.from))
      if (step.id !== UNKNOWN || found.at(-1) !== UNKNOWN) found.push(step.id);
    return found.reverse();
  }

  return (text) => {
    const words = (text.match(/\S+/g) ?? []).map((word) => (word.startsWith(WORD_START) ? word : WORD_START + word));
    return [START, ...words.flatMap(split), END];
  };
}
