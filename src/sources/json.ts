import { createScanner, type SyntaxKind } from 'jsonc-parser';
import { MAX_CHARACTERS } from '../schema/limits';
import type { CutSpan, Passage, Span } from '../schema/source';
import { type Edit, editsWithout, type WriteOptions } from '../text/edits';
import { mayHoldProse } from '../text/prose';
import { type Mapped, rewrite, unchanged } from '../text/rewrite';
import { matchesOf, overlapping, shift, sliceOf, spanOf } from '../text/spans';
import { byPassage, type ParsedInput } from './parsed-input';

/** A string that could say something, or the syntax and short values between two such strings. */
interface Part extends Mapped {
  path: string;
  /** How many strings it stands inside: JSON is often packed into a string of other JSON. */
  depth: number;
  /** Set on syntax: the values in it, which are all that a cut may take. */
  values?: Span[];
  /** Set on several strings that are the lines of one text, as in a notebook's cell. */
  isLines?: boolean;
}

const STRING: SyntaxKind = 10;
const END: SyntaxKind = 17;
/** An escape, or what stands between one string of a list and the next. */
const ESCAPE = /\\u[\da-f]{4}|\\.|"\s*,\s*"/gi;
const NEXT_STRING = /\s*,\s*"/y;
const MAX_NAME = 20;
const MAX_NESTING = 3;
const MAX_PATH_STEPS = 40;

/** An object or an array, or one on each line. */
export function isJson(text: string): boolean {
  if (text.length > MAX_CHARACTERS || !/^\s*[[{]/.test(text)) return false;
  return parses(text) || text.trim().split(/\n\s*/).every(parses);
}

/** Each string is a passage, read as it decodes. A finding's span stays one of the JSON as it was given. */
export function readJson(text: string): ParsedInput {
  const parts = [...partsOf(unchanged(text), '$', 0)];
  const passages = parts.map(
    ({ text, path, values }, id): Passage => ({ id, text, channel: 'text', where: path, isItem: !values || undefined }),
  );
  return {
    text,
    source: { passages, gaps: [] },
    editsFor: (cuts, options) =>
      [...byPassage(cuts)]
        .flatMap(([id, spans]) => editsIn(parts[id] as Part, spans, options))
        .sort((a, b) => a.start - b.start),
    locate({ passage, span, continues, text: words }) {
      const last = continues?.at(-1) ?? { passage, span };
      const { start } = (parts[passage] as Part).toSource(span);
      const whole = { start, end: (parts[last.passage] as Part).toSource(last.span).end };
      const exact = sliceOf(text, whole).slice(0, Math.max(words.length, 600));
      return { offset: start, path: parts[passage]?.path, passage: 0, span: whole, text: exact, continues: undefined };
    },
  };
}

function parses(text: string): boolean {
  try {
    return typeof JSON.parse(text.replace(/^\ufeff/, '')) === 'object';
  } catch {
    return false;
  }
}

function* partsOf(json: Mapped, root: string, depth: number): Generator<Part> {
  const scanner = createScanner(json.text, true);
  const steps: (string | number)[] = [];
  const pathNow = (): string => root + steps.slice(0, MAX_PATH_STEPS).map(stepLabel).join('');
  let syntax = { start: 0, values: [] as Span[], path: root };
  function* syntaxUpTo(end: number): Generator<Part> {
    const { start, values, path } = syntax;
    const mapped = within(json, { start, end });
    if (/[\p{L}\p{N}]/u.test(mapped.text))
      yield { ...mapped, path, depth, values: values.map((value) => shift(value, -start)) };
  }

  let isKey = false;
  for (let token = scanner.scan(); token !== END; token = scanner.scan()) {
    const start = scanner.getTokenOffset();
    const mark = json.text[start];
    if (mark === '{' || mark === '[') steps.push(mark === '[' ? 0 : '');
    else if (mark === '}' || mark === ']') steps.pop();
    else if (mark === ',' && typeof steps.at(-1) === 'number') steps.push(Number(steps.pop()) + 1);
    else if (token === STRING) {
      const value = scanner.getTokenValue();
      const content = { start: start + 1, end: start + scanner.getTokenLength() - 1 };
      if (isKey) steps[steps.length - 1] = value;
      const path = pathNow();
      let isLines = false;
      while (typeof steps.at(-1) === 'number' && isFollowedLine(json.text, scanner.getTokenValue(), content.end + 1)) {
        scanner.scan();
        scanner.scan();
        content.end = scanner.getTokenOffset() + scanner.getTokenLength() - 1;
        steps.push(Number(steps.pop()) + 1);
        isLines = true;
      }
      if (isLines || value.length > MAX_NAME || mayHoldProse(value)) {
        yield* syntaxUpTo(content.start);
        const decoded = rewrite(within(json, content), ESCAPE, (sequence) =>
          sequence.startsWith('"') ? '' : JSON.parse(`"${sequence}"`),
        );
        if (depth < MAX_NESTING && !isLines && isJson(value)) yield* partsOf(decoded, path, depth + 1);
        else yield { ...decoded, path, depth: depth + 1, isLines };
        syntax = { start: content.end, values: [], path: pathNow() };
      } else if (!isKey && value !== '') {
        if (syntax.values.length === 0) syntax.path = pathNow();
        syntax.values.push(content);
      }
    }
    isKey = (mark === '{' || mark === ',') && typeof steps.at(-1) === 'string';
  }
  yield* syntaxUpTo(json.text.length);
}

function isFollowedLine(json: string, value: string, end: number): boolean {
  NEXT_STRING.lastIndex = end;
  return value.endsWith('\n') && NEXT_STRING.test(json);
}

function within({ text, toSource }: Mapped, span: Span): Mapped {
  return { text: sliceOf(text, span), toSource: (inner) => toSource(shift(inner, span.start)) };
}

/** A key is an outsider's words, so only a plain name is repeated. */
function stepLabel(step: string | number): string {
  if (typeof step === 'number') return `[${step}]`;
  return /^[a-z_$][\w$]{0,39}$/i.test(step) ? `.${step}` : /^[\w$@:./ -]{0,20}$/.test(step) ? `["${step}"]` : '.*';
}

function editsIn({ text, toSource, depth, values, isLines }: Part, spans: CutSpan[], options: WriteOptions): Edit[] {
  const taken = values ? [...new Set(spans.flatMap((span) => overlapping(values, span)))] : spans;
  const escaped = (words: string, times: number): string =>
    times === 0 ? words : escaped(JSON.stringify(words).slice(1, -1), times - 1);
  // Each line of a cut is in a string of its own, and only the first gets the marker.
  const byLine = (span: CutSpan): Edit[] =>
    matchesOf(/[^\r\n]+/g, sliceOf(text, span)).map((line, index) => ({
      ...shift(spanOf(line), span.start),
      text: index === 0 ? options.marker : '',
    }));
  const edits = isLines
    ? taken.flatMap(byLine)
    : editsWithout(text, taken, { ...options, keepLines: options.keepLines || values !== undefined });
  return edits.map((edit) => ({ ...toSource(edit), text: escaped(edit.text, values ? depth + 1 : depth) }));
}
