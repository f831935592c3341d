import type { Finding, Report } from '../schema/report';
import type { Cut, Source } from '../schema/source';
import { applyEdits, type Edit, type WriteOptions } from '../text/edits';
import { firstIndex, matchesOf, sliceOf } from '../text/spans';
import type { ParsedInput } from './parsed-input';

export interface Rewritten {
  text: string;
  /** What was done to the old text, and the words that it lost. */
  edits: Edit[];
  words: string[];
  fingerprints: string[];
}

/** One or more texts as one source, such as the strings of a tool's result. */
export class Bundle {
  readonly source: Source;
  /** The id of each text's first passage. */
  private readonly firstIds: number[] = [];

  constructor(private readonly texts: readonly ParsedInput[]) {
    let count = 0;
    const passages = texts.flatMap(({ source }) => {
      this.firstIds.push(count);
      return source.passages.map((passage) => ({ ...passage, id: count++ }));
    });
    this.source = { passages, gaps: texts.flatMap(({ source }) => source.gaps), origin: texts[0]?.source.origin };
  }

  /** The report with each finding's line and column, and the readers' notes. */
  located(report: Report): Report {
    const lineStarts = new Map<ParsedInput, number[]>();
    const findings = report.findings.map((finding): Finding => {
      const index = this.indexOf(finding.passage);
      const input = this.texts[index] as ParsedInput;
      const own = (cut: Cut): Cut => ({ span: cut.span, passage: cut.passage - (this.firstIds[index] ?? 0) });
      const continues = finding.continues?.filter(({ passage }) => this.indexOf(passage) === index).map(own);
      const { offset, ...known } = input.locate({ ...finding, ...own(finding), continues });
      if (offset === undefined) return { ...finding, ...structuredClone(known) };
      const starts = lineStarts.get(input) ?? [
        0,
        ...matchesOf(/\r\n?|\n/g, input.text).map((match) => match.index + match[0].length),
      ];
      lineStarts.set(input, starts);
      const line = firstIndex(starts.length, (at) => (starts[at] ?? 0) > offset);
      return { ...finding, ...structuredClone(known), line, column: offset - (starts[line - 1] ?? 0) + 1 };
    });
    const notes = [...new Set(this.texts.flatMap((input) => input.notes ?? []))];
    return { ...report, findings, ...(notes.length > 0 && { notes }) };
  }

  write(cuts: readonly Cut[], options: WriteOptions): Rewritten[] {
    const cutsByText = this.texts.map((): Cut[] => []);
    for (const { passage, ...cut } of cuts) {
      const index = this.indexOf(passage);
      cutsByText[index]?.push({ passage: passage - (this.firstIds[index] ?? 0), ...cut });
    }
    return this.texts.map(({ text, editsFor }, index) => {
      const edits = editsFor(cutsByText[index] ?? [], options);
      const words = edits.map((edit) => sliceOf(text, edit).trim());
      const fingerprints = cutsByText[index]?.flatMap((cut) => cut.fingerprints ?? []) ?? [];
      return { text: applyEdits(text, edits), edits, words, fingerprints };
    });
  }

  private indexOf(id: number): number {
    return firstIndex(this.firstIds.length, (index) => (this.firstIds[index] ?? 0) > id) - 1;
  }
}
