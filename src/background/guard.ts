import type { GuardOrder } from '../schema/messages';
import type { Configuration } from './engine';
import { tell } from './frames';
import { ownCopyHashes } from './own-copies';
import type { PageState } from './tab-store';

const GUARD_SCRIPT = 'guard.js';

/** Gives each document the rules to screen pastes or copies by, and takes them back when the need is over. */
export async function steerGuards(
  tabId: number,
  page: PageState,
  duties: Pick<GuardOrder, 'pastes' | 'copies'>,
  { id, settings, ruleFiles }: Configuration,
): Promise<void> {
  const { risk_threshold, min_severity, enable_keywords, disabled_rules, dismissed, gate_tools } = settings;
  const order: GuardOrder | undefined =
    duties.pastes || duties.copies
      ? {
          ...duties,
          holds: gate_tools,
          settings: {
            risk_threshold,
            min_severity,
            enable_keywords,
            disabled_rules,
            dismissed: dismissed.map(({ key }) => ({ key })),
          },
          rules: ruleFiles,
          ownCopies: duties.pastes ? await ownCopyHashes() : [],
        }
      : undefined;
  const orderMark = order ? `${id} ${duties.pastes} ${duties.copies} ${order.ownCopies.at(-1)}` : '';
  // A person may paste before the page has reported. It is told again then, in case it could not yet hear.
  const early = duties.pastes && page.documentId ? [page.documentId] : [];
  for (const documentId of new Set([...Object.keys(page.frames), ...early])) {
    const mark = `${orderMark} ${documentId in page.frames}`;
    if (page.guards[documentId] === mark) continue;
    // A document back from the cache, or from before a restart, may still hold an order, so each is told once.
    page.guards[documentId] = mark;
    void arm(tabId, documentId, order);
  }
}

async function arm(tabId: number, documentId: string, order: GuardOrder | undefined): Promise<void> {
  // The document answers false when it lacks the keyword tier, which other pages never load.
  if ((await tell(tabId, { documentId }, { type: 'guard', order })) !== false) return;
  await chrome.scripting
    .executeScript({ target: { tabId, documentIds: [documentId] }, files: [GUARD_SCRIPT], injectImmediately: true })
    .catch(() => undefined);
  await tell(tabId, { documentId }, { type: 'guard', order });
}
