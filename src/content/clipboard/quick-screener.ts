import { BUILT_IN_FILES } from '../../rules/built-in';
import { loadRules } from '../../rules/load';
import type { CleanedText, ClipboardConfig } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { Passage, Source } from '../../schema/source';
import { cutsFor } from '../../screen/cuts/cuts';
import { type ScreenResult, screenAtOnce } from '../../screen/screening';
import { withWarning } from '../../screen/warning';
import { readText } from '../../sources/text';
import { applyEdits, CLOSING_OVER } from '../../text/edits';
import { hashOf } from '../../text/hash';
import { sliceOf } from '../../text/spans';

/** The longest that a paste or a copy is kept waiting: time for about a million characters. */
const TIME_LIMIT_MS = 1000;

/** The keyword tier, for the content script. It is a bundle of its own, loaded only where pastes or copies are checked. */
export interface QuickScreener {
  /** False for warn-and-continue. */
  blocks: boolean;
  screen(passages: Passage[]): Report;
  isOwnCopy(text: string): boolean;
  withWarning(text: string, report: Report): string;
  /** The text without what the rules found in it. */
  clean(text: string): Promise<CleanedText>;
}

export function createQuickScreener({ rules: files, settings, ownCopies, blocks }: ClipboardConfig): QuickScreener {
  const rules = loadRules(BUILT_IN_FILES, files);
  const screen = (source: Source): ScreenResult => screenAtOnce(source, rules, settings, TIME_LIMIT_MS);
  return {
    blocks,
    screen: (passages) => screen({ passages, gaps: [] }).report,
    isOwnCopy: (text) => ownCopies.length > 0 && ownCopies.includes(hashOf(text)),
    withWarning: (text, report) => withWarning(text, report, location.host),
    async clean(text) {
      const { source, editsFor } = readText(text);
      const cuts = await cutsFor(source, screen(source).evidence, { rescreen: (rest) => screen(rest).evidence });
      return {
        text: applyEdits(text, editsFor(cuts, CLOSING_OVER)),
        words: cuts.map(({ span }) => sliceOf(text, span)),
      };
    },
  };
}
