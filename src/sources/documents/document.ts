import type { Gap } from '../../schema/gaps';
import { isOnShow } from '../../schema/hiding';
import { MAX_UNPACKED_BYTES, MAX_XML_ITEMS } from '../../schema/limits';
import type { Finding } from '../../schema/report';
import type { Passage, Span } from '../../schema/source';
import { applyEdits, type Edit, editsWithout, type WriteOptions } from '../../text/edits';
import { shift } from '../../text/spans';
import { byPassage, type ParsedInput } from '../parsed-input';

/** What a reader makes of a file that is not itself a text. */
export interface Document {
  passages: Omit<Passage, 'id'>[];
  gaps: Gap[];
  notes?: string[];
  attachments: FileInput[];
}

export interface FileInput {
  bytes: Uint8Array;
  name: string;
  /** The media type that it came with, with any charset. */
  type?: string;
}

/** What is left of the limits while one file and its attachments are read. */
export class Allowance {
  private bytes = MAX_UNPACKED_BYTES;
  private items = MAX_XML_ITEMS;

  /** Called before unpacking, with the size that the file declares. */
  spend(bytes: number): void {
    this.bytes -= bytes;
    if (this.bytes < 0) throw new Unreadable('too-large', `unpacks to over ${MAX_UNPACKED_BYTES / 1e6} MB`);
  }

  /** Called before parsing, which takes far longer than this count. */
  spendXml(xml: string): void {
    for (const item = /<(?!\/)|=["']/g; item.test(xml); )
      if (--this.items < 0)
        throw new Unreadable('too-large', `has over ${MAX_XML_ITEMS / 1e6} million tags and attributes`);
  }
}

const LANDMARK = 80;
const MAX_LOOK_BACK = 2000;

const REMEDIES = {
  format: 'Save it as text, PDF, .docx, .xlsx or .pptx and screen that.',
  media: 'Page Canary reads only text.',
  damaged: 'Get a fresh copy.',
  'too-large': 'Split it.',
};

/** `detail` follows a file's name, as in "is damaged". It holds none of the file's own words. */
export class Unreadable extends Error {
  constructor(
    readonly reason: keyof typeof REMEDIES,
    readonly detail: string,
    name = 'The file',
  ) {
    super(`${name} ${detail}. ${REMEDIES[reason]}`);
  }
}

/** A document cannot be written back, so its text is what a person sees of it, and cuts are made there. */
export function asParsedInput({ passages: all, gaps }: Omit<Document, 'attachments'>): ParsedInput {
  const passages = all.map((passage, id) => ({ ...passage, id }));
  let text = '';
  const starts = passages.map((passage) => {
    const start = text.length;
    if (isInText(passage)) text += `${markedText(passage)}\n\n`;
    return start;
  });
  const startOf = (id: number): number => starts[id] ?? 0;
  const editsIn = ([id, spans]: [number, Span[]], options: WriteOptions): Edit[] => {
    const start = startOf(id);
    const passage = passages[id] as Passage;
    if (!isInText(passage)) return [{ start, end: start, text: options.marker && `${options.marker}\n\n` }];
    const edits = editsWithout(
      markedText(passage),
      spans.map((span) => amongMarks(span, passage)),
      options,
    );
    return edits.map((edit) => ({ ...edit, ...shift(edit, start) }));
  };
  return {
    text,
    source: { passages, gaps },
    isExtracted: true,
    editsFor: (cuts, options) => [...byPassage(cuts)].sort(([a], [b]) => a - b).flatMap((own) => editsIn(own, options)),
    locate: (finding) => landmarksOf(finding, passages),
  };
}

function markedText({ text, marks = [] }: Passage): string {
  return applyEdits(
    text,
    marks.map(({ at, text }) => ({ start: at, end: at, text })),
  );
}

/** Where a stretch of a passage stands in its marked text. */
function amongMarks<S extends Span>(span: S, { marks = [] }: Passage): S {
  const lengthUpTo = (last: number): number =>
    marks.reduce((sum, { at, text }) => sum + (at <= last ? text.length : 0), 0);
  return { ...span, start: span.start + lengthUpTo(span.start), end: span.end + lengthUpTo(span.end - 1) };
}

/** A document has no lines to count, so a finding is placed by what a person sees before it. */
function landmarksOf(
  { passage: id, channel }: Finding,
  passages: readonly Passage[],
): Pick<Finding, 'heading' | 'precededBy'> {
  if (channel !== 'text') return {};
  const earlier = passages.slice(Math.max(0, id - MAX_LOOK_BACK), id);
  const part = earlier.findLastIndex(({ where }) => where === 'attachment');
  const shown = earlier.slice(part + 1).filter((passage) => passage.channel === 'text' && isOnShow(passage.hiding));
  const heading = shown.findLast(({ where }) => /(?:^|: )(?:heading|h[1-6]\b)/.test(where));
  const last =
    shown.at(-1)?.text === heading?.text.split('\n')[0] ? undefined : shown.at(-1)?.text.replace(/\s+/g, ' ');
  return {
    heading: heading?.text.split('\n')[0]?.slice(0, LANDMARK),
    precededBy: last && last.length > LANDMARK ? `…${last.slice(-LANDMARK).replace(/^\S* /, '')}` : last,
  };
}

function isInText({ channel, hiding }: Omit<Passage, 'id'>): boolean {
  return isOnShow(hiding) && (channel === 'text' || channel === 'field' || channel === 'envelope');
}
