import type { Finding } from '../schema/report';
import type { Cut, CutSpan, Source } from '../schema/source';
import type { Edit, WriteOptions } from '../text/edits';

/** A source that was read from a text, and so can be written back with cuts made. */
export interface ParsedInput {
  text: string;
  /** Each passage's id is its index. */
  source: Source;
  /** `text` was taken out of a file of another format. */
  isExtracted?: boolean;
  /** How it was read, where that is worth knowing. */
  notes?: string[];
  /** The sorted changes to `text` that withhold the cuts and keep its structure. */
  editsFor(cuts: readonly Cut[], options: WriteOptions): Edit[];
  /** Where a finding starts in `text`, if its lines mean anything, and any of its fields that the format knows better. */
  locate(finding: Finding): Partial<Finding> & { offset?: number };
}

/** The sorted spans of each passage that has cuts. */
export function byPassage(cuts: readonly Cut[]): Map<number, CutSpan[]> {
  const spans = new Map<number, CutSpan[]>();
  for (const { passage, span } of cuts) {
    if (!spans.get(passage)?.push(span)) spans.set(passage, [span]);
  }
  return spans;
}
