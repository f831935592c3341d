import { BUILT_IN_FILES } from '../../rules/built-in';
import { loadRules } from '../../rules/load';
import type { ClipboardOrder } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { Passage } from '../../schema/source';
import { judgeAtOnce } from '../../screen/screen-at-once';
import { withWarning } from '../../screen/warning';
import { readText } from '../../sources/text';
import { applyEdits, CLOSING_OVER } from '../../text/edits';
import { hashOf } from '../../text/hash';

/** The keyword tier, for the content script. It is a bundle of its own, loaded only where pastes or copies are checked. */
export interface QuickScreener {
  /** False for warn-and-continue. */
  holds: boolean;
  screen(passages: Passage[]): Report;
  isOwnCopy(text: string): boolean;
  withWarning(text: string, report: Report): string;
  /** The text without what the rules found in it. */
  clean(text: string): Promise<string>;
}

export function createQuickScreener({ rules: files, settings, ownCopies, holds }: ClipboardOrder): QuickScreener {
  const rules = loadRules(BUILT_IN_FILES, files);
  return {
    holds,
    screen: (passages) => judgeAtOnce({ passages, gaps: [] }, rules, settings).report,
    isOwnCopy: (text) => ownCopies.length > 0 && ownCopies.includes(hashOf(text)),
    withWarning: (text, report) => withWarning(text, report, location.host),
    async clean(text) {
      const { source, editsFor } = readText(text);
      const cuts = await judgeAtOnce(source, rules, settings).withhold();
      return applyEdits(text, editsFor(cuts, CLOSING_OVER));
    },
  };
}
