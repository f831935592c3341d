import { type Box, type Pdfium, upTo } from './pdfium';

export interface Character {
  index: number;
  text: string;
}

const MIN_TIMES_A_LETTER_GAP = 1.5;
const MIN_SHARE_OF_A_SPACE = 0.6;
const LINE_FEED = 0xa;
/** A carriage return, and what PDFium gives for a hyphen that ends a line. */
const LEFT_OUT = [0xd, 0x2, 0xfffe];

/** A page's characters in order, without the spaces and breaks that PDFium guesses between letters that are merely set wide. */
export function charactersOn(pdfium: Pdfium, textPage: number): Character[] {
  const { api } = pdfium;
  const originOf = (index: number): Box => pdfium.numbers(Float64Array, 2, api.FPDFText_GetCharOrigin, textPage, index);
  const isLevel = (first: number, second: number): boolean => {
    const [[x1, y1], [x2, y2]] = [originOf(first), originOf(second)];
    return x2 > x1 && Math.abs(y2 - y1) < 0.1;
  };
  const lines: Character[][] = [[]];
  for (const index of upTo(api.FPDFText_CountChars(textPage))) {
    const code = api.FPDFText_GetUnicode(textPage, index);
    const isFalseBreak = code === LINE_FEED && isLevel(index - 2, index + 1);
    const text = isFalseBreak ? ' ' : String.fromCodePoint(code > 0 && code <= 0x10ffff ? code : 0xfffd);
    if (!LEFT_OUT.includes(code)) lines.at(-1)?.push({ index, text });
    if (text === '\n') lines.push([]);
  }
  const isGuess = ({ index, text }: Character): boolean =>
    text === ' ' && api.FPDFText_IsGenerated(textPage, index) === 1;
  const edgesOf = ({ index }: Character): Box =>
    pdfium.numbers(Float32Array, 1, api.FPDFText_GetLooseCharBox, textPage, index);
  return lines.flatMap((line) => {
    const gapAt = (at: number): number => {
      const [before, after] = [line[at - 1], line[at + 1]];
      return before && after ? Math.abs(edgesOf(after)[0] - edgesOf(before)[2]) : Infinity;
    };
    const spaces = line.flatMap((character, at) => (character.text === ' ' ? at : []));
    const written = spaces.filter((at) => !isGuess(line[at] as Character));
    if (written.length === spaces.length) return line;
    const medianGap = (among: number[]): number => among.map(gapAt).sort((a, b) => a - b)[among.length >> 1] ?? 0;
    const isSpeltOut = spaces.filter((at) => line[at + 2]?.text === ' ').length >= Math.max(4, spaces.length / 3);
    // TeX writes no spaces at all, so there the guesses are all that parts the words.
    const least = isSpeltOut ? medianGap(spaces) * MIN_TIMES_A_LETTER_GAP : medianGap(written) * MIN_SHARE_OF_A_SPACE;
    return line.filter((character, at) => !isGuess(character) || gapAt(at) >= least);
  });
}
