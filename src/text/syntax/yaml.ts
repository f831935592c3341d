import { CST, isMap, isSeq, Lexer, parseAllDocuments } from 'yaml';
import type { Value } from './syntax';

const HAS_KEY = /^[\s-]*["']?[\w.-]+["']?:(?:\s|$)|^\s*\[?\s*\{/m;
/** The lexer's own marks, which are not in the text. */
const MARKS = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

/** The scalars and comments of YAML that holds mappings, without its one-word keys. Nothing for any other text. */
export function yamlValues(text: string): Value[] | undefined {
  if (!HAS_KEY.test(text)) return undefined;
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false });
  // A Markdown list is valid YAML too.
  const isData = (node: unknown): boolean => isMap(node) || (isSeq(node) && node.items.every(isMap));
  if (!documents.every(({ errors, contents }) => errors.length === 0 && isData(contents))) return undefined;

  const values: Value[] = [];
  let [end, flowDepth, isBlock, previous] = [0, 0, false, ''];
  for (const token of new Lexer().lex(text)) {
    const type = previous === CST.SCALAR ? 'plain' : CST.tokenType(token);
    previous = token;
    if (type !== 'plain' && MARKS.includes(token)) continue;
    const start = end;
    end += token.length;
    if (/^flow-(?:map|seq)-/.test(type ?? '')) flowDepth += type?.endsWith('start') ? 1 : -1;
    const isKey = text[end] === ':' && !/\s/.test(token);
    // The lines of one comment are one text.
    const above = values.at(-1);
    if (type === 'comment' && above && text[above.start - 1] === '#' && /^\r?\n *$/.test(text.slice(above.end, start)))
      above.end = end;
    else if (type === 'comment') values.push({ start: start + 1, end });
    else if (type?.endsWith('quoted-scalar') && !isKey)
      values.push({ start: start + 1, end: end - 1, reserved: `"'\\` });
    else if (type === 'plain' && isBlock) values.push({ start, end });
    else if (type === 'plain' && !isKey)
      values.push({ start, end, isBare: true, reserved: flowDepth > 0 ? ':#,[]{}' : ':#' });
    isBlock = type === 'block-scalar-header' || (isBlock && type !== 'plain');
  }
  return values.filter(({ start, end }) => start < end);
}
