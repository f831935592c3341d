import { browser } from 'wxt/browser';
import type { UiReplies } from '../schema/views';
import { INTERRUPTED } from '../text/labels';
import { textPassages } from '../text/passages';
import { currentSettings, screenPassages } from './engine';
import { gatedUntil } from './gate';
import { record } from './history';
import { jobState, runJob } from './jobs';
import { recallCopy } from './own-copies';
import { siteOf, withTab } from './tab-store';
import { refresh } from './tabs';
import { siteRulesFor } from './treatment';

export async function statusFor(tabId: number): Promise<UiReplies['status']> {
  const status = await refresh(tabId);
  if (!status) return { status: { kind: 'unscreened', reason: 'the tab has closed.' }, site: '' };
  const [browserTab, settings] = await Promise.all([browser.tabs.get(tabId), currentSettings()]);
  const { treatment, isAgentSite } = siteRulesFor(browserTab.url, settings);
  return withTab(tabId, (tab) => {
    const { answer, fates, isShieldLifted = false } = tab.page;
    const isOrphan = answer?.isPending && !jobState(tabId, 'excerpt');
    return {
      status,
      site: siteOf(browserTab),
      answer: isOrphan ? INTERRUPTED : answer,
      protection:
        /^https?:/.test(browserTab.url ?? '') || status.kind === 'screened'
          ? { treatment, isAgentSite, fates, isShieldLifted, gatedUntil: gatedUntil(tab, settings) }
          : undefined,
    };
  });
}

export async function screenText(tabId: number, text: string): Promise<UiReplies['screenText']> {
  const earlier = await recallCopy(text);
  if (earlier) return { report: earlier, ownCopy: true };
  const report = await runJob(tabId, 'text', (job) =>
    screenPassages(textPassages(text, 'pasted text'), { requested: true, withModels: true, ...job }),
  );
  void record(tabId, 'text', report, text);
  return { report, ownCopy: false };
}
