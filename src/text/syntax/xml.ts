import { Parser } from 'htmlparser2';
import type { Value } from './syntax';

/** The text, comments and attribute values of well-formed XML. Nothing for any other text. */
export function xmlValues(text: string): Value[] | undefined {
  if (!/^\s*</.test(text) || !text.trimEnd().endsWith('>')) return undefined;
  const values: Value[] = [];
  let [depth, isWellFormed, hasElement] = [0, true, false];
  const add = (start: number, { length }: string): void => {
    if (length > 0) values.push({ start, end: start + length, reserved: `<>&"'-` });
  };
  const parser: Parser = new Parser(
    {
      onopentagname() {
        depth++;
        hasElement = true;
      },
      onattribute: (_name, value, quote) => quote && add(parser.endIndex - 1 - value.length, value),
      ontext(words) {
        isWellFormed &&= depth > 0 || words.trim() === '';
        add(text.indexOf(words, parser.startIndex), words);
      },
      oncomment: (words) => add(parser.startIndex + '<!--'.length, words),
      onclosetag(_name, isImplied) {
        depth--;
        isWellFormed &&= !isImplied || text.startsWith('/>', parser.endIndex - 1);
      },
    },
    { xmlMode: true, decodeEntities: false },
  );
  parser.end(text);
  return isWellFormed && hasElement ? values : undefined;
}
