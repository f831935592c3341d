import { BUILT_IN_FILES } from '../rules/built-in';
import { loadRules } from '../rules/load';
import type { Rule } from '../rules/rule';
import type { GuardOrder } from '../schema/messages';
import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import { removeInjections } from '../screen/remove';
import { screenAtOnce } from '../screen/screen-at-once';
import { withWarning } from '../screen/warning';
import { hashOf } from '../text/hash';
import { textPassages } from '../text/passages';

/** The keyword tier, for the content script. It is a bundle of its own, loaded only where pastes or copies are guarded. */
export interface KeywordEngine {
  screen(passages: readonly Passage[]): Report;
  isOwnCopy(text: string): boolean;
  withWarning(text: string, report: Report): string;
  /** The text without the paragraphs that alarm. */
  clean(text: string, rescreen: (text: string) => Promise<Report>): Promise<string>;
}

export function createKeywordEngine({ rules: files, settings, ownCopies }: GuardOrder): KeywordEngine {
  const rules: Rule[] = loadRules(BUILT_IN_FILES, files);
  return {
    screen: (passages) => screenAtOnce(passages, rules, settings),
    isOwnCopy: (text) => ownCopies.length > 0 && ownCopies.includes(hashOf(text)),
    withWarning: (text, report) => withWarning(text, report, location.host),
    async clean(text, rescreen) {
      // The worker knows more tiers, but the paste must not depend on it.
      const screen = (rest: string): Promise<Report> =>
        rescreen(rest).catch(() => screenAtOnce(textPassages(rest), rules, settings));
      return (await removeInjections(text, await screen(text), screen)).text;
    },
  };
}
