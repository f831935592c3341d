import type { Report } from '../schema/report';
import type { Settings } from '../schema/settings';
import type { TabStatus } from '../schema/views';
import { isAlarm } from '../screen/report';
import type { Configuration } from './engine';
import { showNotice } from './frames';
import { gatedUntil, steerGate } from './gate';
import { steerGuards } from './guard';
import { record } from './history';
import { blockNotice } from './notices';
import { sendShield, shieldOrderFor } from './shield';
import type { LiveFrame, PageState, TabState } from './tab-store';
import { siteRulesFor } from './treatment';

interface Verdicted {
  tabId: number;
  tab: TabState;
  frames: readonly LiveFrame[];
  address: string | undefined;
  status: TabStatus;
  /** No document's text is still being screened. */
  isQuiet: boolean;
}

/** Does what a tab's status calls for, besides the badge: notice, gate, guards and log. */
export async function protect(now: Verdicted, configuration: Configuration): Promise<void> {
  const { tabId, tab, status, address, isQuiet } = now;
  const { settings } = configuration;
  const { page } = tab;
  const { treatment, isAgentSite, isProtected } = siteRulesFor(address, settings);
  const report = status.kind === 'screened' ? status.report : undefined;
  const isAlarmed = report !== undefined && isAlarm(report.verdict);

  if (isProtected && report) {
    steerGate(tab, status, address, settings);
    const isBlocked = report.verdict === 'BLOCK';
    if (isBlocked && !page.noticeShown) void showNotice(tabId, 0, blockNotice(report));
    page.noticeShown = isBlocked;
    shieldModelFindings(now, settings);
  }
  const isSuspect = isProtected && (isAlarmed || gatedUntil(tab, settings) !== undefined);
  const isOn = treatment !== 'paused';
  await steerGuards(
    tabId,
    page,
    { pastes: isOn && isAgentSite, copies: isOn && (isSuspect || settings.screen_every_copy) },
    configuration,
  );
  if (status.kind === 'screened' && isQuiet && !(page.isRequested && status.canaryPending))
    log(tabId, page, status.report);
}

function shieldModelFindings({ tabId, tab: { page }, frames }: Verdicted, settings: Settings): void {
  const { models } = page;
  if (!models || page.isShieldLifted || page.shieldedModels) return;
  page.shieldedModels = true;
  for (const { documentId, frameId } of frames) {
    const order = shieldOrderFor(
      { ...models, findings: models.findings.filter(({ frame }) => frame === frameId) },
      settings,
    );
    if (order.passages.length > 0) void sendShield(tabId, documentId, order);
  }
}

/** A page is logged when it alarms, again if it gets worse, and once for each request. */
function log(tabId: number, page: PageState, report: Report): void {
  const isWorse = isAlarm(report.verdict) && page.logged !== report.verdict && page.logged !== 'BLOCK';
  if (!isWorse && !(page.isRequested && !page.logged)) return;
  page.logged = report.verdict;
  void record(tabId, 'page', report, report.findings.map(({ text }) => text).join('\n'));
}
