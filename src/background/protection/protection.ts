import { isAlarm } from '../../schema/alarm';
import { isOnShow } from '../../schema/hiding';
import { summaryOf } from '../../text/labels';
import { isInvisible } from '../../text/unmask';
import type { Configuration } from '../screener';
import { record } from '../storage/history';
import type { TabView } from '../tabs/dispatch';
import { showNotice, tell } from '../tabs/frames';
import { addressOf, type TabState, visitOf } from '../tabs/state';
import { recordCuts } from './agent-record';
import { updateClipboards } from './clipboard-config';
import { gatedUntil } from './gate';
import { shieldCommand, withholds } from './shield';
import { siteRulesFor } from './site-mode';

/** Carries out what has changed in a tab's state, besides the icon: notice, history, shield and clipboard checks. */
export async function protect(
  tabId: number,
  before: TabState,
  { tab, status }: TabView,
  configuration: Configuration,
): Promise<void> {
  const { settings } = configuration.screener;
  const { page } = tab;
  const earlier = before.page.documentId === page.documentId ? before.page : undefined;
  const { siteMode, isAgentSite, isProtected } = siteRulesFor(addressOf(tab), settings);
  const report = status.kind === 'screened' ? status.report : undefined;
  const top = { documentId: page.documentId };

  if (report && page.hasNotice && !earlier?.hasNotice)
    void showNotice(tabId, top, {
      verdict: 'BLOCK',
      title: 'This page holds a prompt injection',
      lines: summaryOf(report),
      isAboutPage: true,
    });
  if (earlier?.hasNotice && !page.hasNotice) void tell(tabId, top, { type: 'retractNotice' });
  // The shield leaves what a person can see, and only marks it. Headers and a mail's other parts have ids below 0, and are not in the page.
  const isShielded =
    report !== undefined &&
    isProtected &&
    !page.documents[page.documentId ?? '']?.isFixed &&
    settings.gate_tools &&
    withholds(report, settings) &&
    report.findings.some(
      ({ passage, hiding, decodedThrough }) =>
        passage >= 0 && (settings.agent_browser || !isOnShow(hiding) || isInvisible(decodedThrough)),
    );
  // An agent's browser has an entry for each cut.
  const isDue = page.logged && (page.logged !== earlier?.logged || visitOf(tab) !== visitOf(before));
  if (report && isDue && !(isShielded && settings.agent_browser)) {
    const text = report.findings.map((finding) => finding.text).join('\n');
    void record({ tabId, address: addressOf(tab) }, 'page', report, text, isShielded ? 'shielded' : 'told');
  }

  const { modelResult } = page;
  const isNew = modelResult && modelResult !== earlier?.modelResult;
  if (isNew && isProtected && !page.isShieldLifted && withholds(modelResult.report, settings)) {
    for (const [documentId, cuts] of Object.entries(modelResult.cuts)) {
      void tell(
        tabId,
        { documentId },
        { type: 'shield', command: shieldCommand(cuts, modelResult.report.verdict, settings) },
      );
      if (settings.agent_browser && settings.gate_tools)
        void tell(tabId, { documentId }, { type: 'passages' }).then((passages = []) =>
          recordCuts({ tabId, documentId, url: addressOf(tab) ?? '' }, modelResult.report, cuts, passages),
        );
    }
  }

  const isSuspect = (report && isAlarm(report.verdict)) || gatedUntil(tab, { now: Date.now(), settings }) !== undefined;
  const isOn = siteMode !== 'paused';
  const duties = {
    pastes: isOn && isAgentSite,
    copies: isOn && ((isProtected && isSuspect) || settings.screen_every_copy),
  };
  await updateClipboards(tabId, page, duties, configuration);
}
