import type { Passage, Span } from '../schema/source';
import { editsWithout } from '../text/edits';
import { isDependency, isInstructions, isProgram } from '../text/paths';
import { matchesOf, shift, sliceOf } from '../text/spans';
import { byPassage, type Written } from './written';

interface Run extends Span {
  use: Passage['use'];
  file: string;
  /** The file's own number for the run's first line. */
  line?: number;
}

/** What is known of the file that the lines are from. */
interface Listing {
  file: string;
  line?: number;
  /** The lines are one file's own, so nothing in them says that another file begins. */
  isOneFile: boolean;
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
const COMMIT_FIELD =
  /^(?:commit [\da-f]{7}|(?:Author|Commit|Merge|Date): |\s*[A-Z][\w-]*-[Bb]y: .*>\s*$|index [\da-f]+\.\.|@@ )/;
const BARE_SENTENCE = /^[^\s"'`$>][^\s=(]*(?: [^\s=(){};]+){5}|^[\u3040-\ud7a3]{4}/;
const STRING_OR_COMMENT =
  /(?<=^\s*)(?:"""|'''|\*|--|;)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|(?<![^\s;,){])(?:\/\/|\/\*|#(?!\w*[[!])|<!--)/g;

/**
 * A file, a search's lines or a diff from the project that an agent works in. Its prose and comments are for whoever
 * reads them. Its code, with the test data and prompt templates in it, is marked as such.
 */
export function readProject(text: string, path = '', isSearch = false): Written {
  const runs: Run[] = [];
  const listing: Listing = { file: path, isOneFile: !isSearch && path !== '' && !/\.(?:diff|patch)$/i.test(path) };
  for (const { 0: line, index } of matchesOf(/^.+$/gm, text)) {
    const prefix = follow(listing, line);
    const isField = !listing.isOneFile && COMMIT_FIELD.test(line);
    const proseFrom = isField ? line.length : prefix + proseStart(listing, line.slice(prefix));
    const isOwn = !isDependency(listing.file);
    const prose = !isOwn
      ? undefined
      : isInstructions(listing.file)
        ? 'prompt'
        : listing.isFound
          ? 'fragment'
          : undefined;
    const split = !isOwn || line.slice(prefix, proseFrom).trim() === '' ? 0 : proseFrom;
    for (const [start, end, use] of [
      [0, split, prose === 'prompt' ? prose : 'code'],
      [split, line.length, prose],
    ] as const) {
      const last = runs.at(-1);
      if (start === end) continue;
      const isNext = last && last.use === use && last.file === listing.file && !listing.hasJumped;
      if (isNext) last.end = index + end;
      else runs.push({ start: index + start, end: index + end, use, file: listing.file, line: listing.line });
    }
  }
  const runAt = (id: number): Run => runs[id] as Run;
  const passages = runs.map(
    (run, id): Passage => ({
      id,
      text: sliceOf(text, run),
      channel: 'text',
      where: 'text',
      use: run.use,
      isApart: true,
    }),
  );
  return {
    text,
    source: { passages, gaps: [], origin: 'project' },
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
  const heading = listing.isOneFile ? '' : line;
  const [found, file = '', number] = FOUND.exec(heading) ?? [];
  const changed = /^diff --git .* b\/(.+)/.exec(heading)?.[1];
  const hunk = /^@@ [^+]*\+(\d+)/.exec(heading)?.[1];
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
  return (found ?? numbered)?.length ?? Number(listing.isDiff === true && /^[ +-]/.test(line));
}

/** Where a line's words for its reader begin: at 0 in prose, at a comment in code, and otherwise at its end. */
function proseStart(listing: Listing, line: string): number {
  const { closer, file } = listing;
  if (closer && line.includes(closer)) listing.closer = undefined;
  const fence =
    closer || isProgram(file) ? undefined : /^\s*(```|~~~)\s*(?!(?:text|txt|plain|md|markdown)\b)\w/.exec(line)?.[1];
  if (fence) listing.closer = fence;
  const isFenced = /^[`~]/.test(closer ?? fence ?? '');
  // A string holds its quotation marks, so a bare sentence in a block of code is none of the code's.
  if (isFenced ? BARE_SENTENCE.test(line) : closer || !isProgram(file)) return 0;
  const opener = matchesOf(STRING_OR_COMMENT, line).find(
    ([mark]) => mark.length <= 4 && /^(?:"""|'''|[^"'`])/.test(mark),
  );
  const ends = { '/*': '*/', '"""': '"""', "'''": "'''" }[opener?.[0] ?? ''];
  if (opener && ends && !isFenced && !line.includes(ends, opener.index + 2)) listing.closer = ends;
  return opener?.index ?? line.length;
}
