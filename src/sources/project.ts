import type { Origin, Passage, Span } from '../schema/source';
import { editsWithout } from '../text/edits';
import { isProgram, originOfPath } from '../text/paths';
import { matchesOf, shift, sliceOf } from '../text/spans';
import { byPassage, type ParsedInput } from './parsed-input';

/** Where a text came from. It is worked out from the tool, the command and the path, and never from the text. */
export interface Provenance {
  origin: Origin;
  /** The files that were read, from the project's folder. Empty unless they are all that the text holds. */
  files: string[];
  /** The tool names a file before each line, or before each change. Otherwise no line can say which file it is from. */
  layout?: 'search' | 'diff';
}

interface Run extends Span {
  isCode: boolean;
  /** It is in a block of code of a document, which quotes it. */
  isFenced: boolean;
  file: string;
  /** The file's own number for the run's first line. */
  line?: number;
}

/** What is known of the file that the lines are from. */
interface Listing extends Pick<Provenance, 'layout'> {
  file: string;
  line?: number;
  /** A search put the file's name before this line, and it holds for no other. */
  isFound?: boolean;
  isDiff?: boolean;
  /** The line does not follow the one above it in the file. */
  hasJumped?: boolean;
  /** The mark that will end the comment, docstring or block of code that the last line left open. */
  closer?: string;
}

const FOUND = /^([^\s:]{1,300}\.\w{1,10})[:-](\d{1,7})[:-]/;
const NUMBERED = /^(?: {0,8}(\d{1,7})[\t→]|(\d{1,7})[:-](?!\d))/;
const BARE_SENTENCE = /^[^\s"'`$>][^\s=(]*(?: [^\s=(){};]+){5}|^[\u3040-\ud7a3]{4}/;
const STRING_OR_COMMENT =
  /(?<=^\s*)(?:"""|'''|\*|--|;)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?<![^\s;,){])(?:\/\/|\/\*|#(?!\w*[[!])|<!--)/g;

/** Gives an input its origin. A document stays an outsider's, and the project's plain text is told apart from its code. */
export function withOrigin(input: ParsedInput, provenance: Provenance): ParsedInput {
  const { text, source, isExtracted } = input;
  if (isExtracted) return input;
  const own =
    provenance.origin === 'project' && source.passages[0]?.text === text ? readProject(text, provenance) : input;
  return { ...own, source: { ...own.source, gaps: source.gaps, origin: provenance.origin } };
}

/** A file, a search's lines or a diff. Prose and comments are for whoever reads them; the strings in code are not. */
function readProject(text: string, { files, layout }: Provenance): ParsedInput {
  const runs: Run[] = [];
  const [file = ''] = files.length === 1 || files.every(isProgram) ? files : [];
  const listing: Listing = { file, layout: /\.(?:diff|patch)$/i.test(file) ? 'diff' : layout };
  for (const { 0: line, index } of matchesOf(/^.+$/gm, text)) {
    const prefix = follow(listing, line);
    const proseFrom = prefix + proseStart(listing, line.slice(prefix));
    const split = line.slice(prefix, proseFrom).trim() === '' ? 0 : proseFrom;
    for (const [start, end, isCode] of [
      [0, split, true],
      [split, line.length, false],
    ] as const) {
      const last = runs.at(-1);
      if (start === end) continue;
      const isNext = last && last.isCode === isCode && last.file === listing.file && !listing.hasJumped;
      if (isNext) last.end = index + end;
      else
        runs.push({
          start: index + start,
          end: index + end,
          isCode,
          isFenced: /^[`~]/.test(listing.closer ?? ''),
          file: listing.file,
          line: listing.line,
        });
    }
  }
  const runAt = (id: number): Run => runs[id] as Run;
  const passages = runs.map(
    (run, id): Passage => ({
      id,
      text: sliceOf(text, run),
      channel: 'text',
      where: 'text',
      isCode: run.isCode,
      quotes: run.isFenced ? [{ start: 0, end: run.end - run.start }] : undefined,
      origin: originOfPath(run.file),
      isApart: true,
    }),
  );
  return {
    text,
    source: { passages, gaps: [] },
    editsFor: (cuts, options) =>
      editsWithout(
        text,
        [...byPassage(cuts)]
          .flatMap(([id, spans]) => spans.map((span) => shift(span, runAt(id).start)))
          .sort((a, b) => a.start - b.start),
        options,
      ),
    locate({ passage, span }) {
      const { start, file, line } = runAt(passage);
      const lines = text.slice(start, start + span.start).split('\n');
      const further = lines.slice(0, -1).filter((above) => !(listing.isDiff && above.startsWith('-'))).length;
      return {
        offset: start + span.start,
        passage: 0,
        span: shift(span, start),
        continues: undefined,
        where: line ? `${file}:${line + further}` : 'text',
      };
    },
  };
}

/** Moves on to a line, and gives the length of what a search, a listing or a diff put before it. */
function follow(listing: Listing, line: string): number {
  const heading = listing.layout === 'diff' ? line : '';
  const [found, file = '', number] = (listing.layout === 'search' && FOUND.exec(line)) || [];
  const changed = /^diff --git .* b\/(.+)/.exec(heading)?.[1];
  const [range, hunk] = /^@@ [^+]*\+(\d+)[^@]*@@/.exec(heading) ?? [];
  if (listing.isFound && !found) Object.assign(listing, { file: '', line: undefined, closer: undefined });
  listing.isFound = found !== undefined;
  const [numbered, padded, listed = padded] = NUMBERED.exec(line) ?? [];
  const own = number ?? listed;
  listing.hasJumped = own !== undefined && Number(own) - 1 !== listing.line;
  if (found)
    Object.assign(listing, {
      file,
      line: Number(number),
      closer: listing.hasJumped ? undefined : listing.closer,
    });
  else if (changed || (listing.isDiff && /^commit [\da-f]{7}/.test(line)))
    Object.assign(listing, { file: changed ?? '', isDiff: true, line: undefined, closer: undefined });
  else if (hunk) Object.assign(listing, { line: Number(hunk) - 1, closer: undefined });
  else if (numbered) listing.line = Number(listed);
  else if (listing.isDiff && listing.line !== undefined && !line.startsWith('-')) listing.line++;
  return (found ?? numbered ?? range)?.length ?? Number(listing.isDiff === true && /^[ +-]/.test(line));
}

/** Where a line's words for its reader begin: at 0 in prose, at a comment in code, and otherwise at its end. */
function proseStart(listing: Listing, line: string): number {
  const { closer, file } = listing;
  if (closer && line.includes(closer)) listing.closer = undefined;
  const fence =
    closer || isProgram(file)
      ? undefined
      : /^\s*(```|~~~)\s*(?!(?:text|txt|plain|md|markdown)\b)[\w+#-]+\s*$/.exec(line)?.[1];
  if (fence) listing.closer = fence;
  const isFenced = /^[`~]/.test(closer ?? fence ?? '');
  // A sentence with no quotation marks is prose, even inside a block of code.
  if (isFenced ? BARE_SENTENCE.test(line) : closer || !isProgram(file)) return 0;
  const opener = matchesOf(STRING_OR_COMMENT, line).find(
    ([mark]) => mark.length <= 4 && /^(?:"""|'''|[^"'`])/.test(mark),
  );
  const ends = { '/*': '*/', '"""': '"""', "'''": "'''" }[opener?.[0] ?? ''];
  if (opener && ends && !isFenced && !line.includes(ends, opener.index + 2)) listing.closer = ends;
  return opener?.index ?? line.length;
}
