import type { Batch, BatchReply, Fates } from '../schema/messages';
import type { Report } from '../schema/report';
import { isAlarm, mergeReports } from '../screen/report';
import { currentSettings, screenPassages } from './engine';
import { inFrame } from './frames';
import { completeOrder, NO_SHIELD, sendShield, shieldOrderFor } from './shield';
import { cancelModels } from './tab-models';
import { hasDeparted, type LiveFrame, type PageState, withTab } from './tab-store';
import { refresh, whileBusy } from './tabs';
import { siteRulesFor } from './treatment';

export interface Sender {
  tabId: number;
  frameId: number;
  documentId: string;
  isBlob: boolean;
  /** The address of the tab's top page. */
  topAddress?: string;
}

/** Screens what a document sent. */
export async function receiveBatch(sender: Sender, batch: Batch): Promise<BatchReply> {
  return whileBusy(sender.tabId, sender.documentId, async () => {
    if (siteRulesFor(sender.topAddress, await currentSettings()).treatment !== 'paused')
      return (await screenBatch(sender, batch)) ? 'alarm' : 'quiet';
    await sendShield(sender.tabId, sender.documentId, NO_SHIELD);
    return 'paused';
  });
}

/** A document could not get its changes screened. */
export async function markUnread({ tabId, documentId }: Sender): Promise<void> {
  await withTab(tabId, ({ page }) =>
    page.frames[documentId]?.unread.push('Later changes to the page could not be screened. Reload it.'),
  );
  await refresh(tabId);
}

export function noteFates({ tabId, frameId, documentId }: Sender, fates: Fates): Promise<void> {
  return withTab(tabId, ({ page }, frames) => {
    if (!hasDeparted(documentId, frames)) page.fates[frameId] = fates;
  });
}

async function screenBatch({ tabId, frameId, documentId, isBlob, topAddress }: Sender, batch: Batch): Promise<boolean> {
  const settings = await currentSettings();
  const known = await withTab(tabId, (tab, frames) => {
    if (batch.extent === 'route' && frameId === 0) forgetRoute(tabId, tab.page, frames);
    const { page, headers } = tab;
    const modelFindings = page.models?.findings.filter(({ frame }) => frame === frameId) ?? [];
    const isShielded = siteRulesFor(topAddress, settings).isProtected && !page.isShieldLifted;
    return {
      top: page.documentId,
      headers: headers[documentId] ?? [],
      report: page.frames[documentId]?.report,
      isShielded,
      modelFindings,
    };
  });
  const store = (report: Report): Promise<void> =>
    withTab(tabId, ({ page }, frames) => {
      // The browser lists no blob: frame, so one is taken on its own word, for as long as the page is the same.
      const unlisted = hasDeparted(documentId, frames);
      if (unlisted && !(isBlob && page.documentId === known.top)) return;
      const { unread, childFrames, opaque } = batch;
      page.frames[documentId] = { report: inFrame(report, frameId), unread, childFrames, opaque, unlisted };
    });
  const request = { requested: false, withModels: false };

  if (batch.extent === 'changes') {
    const report = await screenPassages(batch.passages, request);
    if (!known.report || isAlarm(report.verdict)) return true;
    await store(mergeReports([known.report, report], settings));
    return false;
  }

  const passages = [...known.headers, ...batch.passages];
  // The shield goes first: an agent may read the page within a tenth of a second.
  const act = async (report: Report): Promise<void> => {
    const order = known.isShielded ? shieldOrderFor(report, settings) : NO_SHIELD;
    if (order !== NO_SHIELD) await sendShield(tabId, documentId, order);
    await store(report);
    if (isAlarm(report.verdict)) await refresh(tabId);
  };
  const report = await screenPassages(passages, { ...request, onEarlyAlarm: act });
  await act(report);
  const order = await completeOrder(known.isShielded ? shieldOrderFor(report, settings) : NO_SHIELD, passages);
  // What the language models found is shielded apart, and must stay so.
  void sendShield(tabId, documentId, { ...order, isPartial: known.isShielded && known.modelFindings.length > 0 });
  return isAlarm(report.verdict);
}

function forgetRoute(tabId: number, page: PageState, frames: readonly LiveFrame[]): void {
  cancelModels(tabId);
  Object.assign(page, {
    models: undefined,
    shieldedModels: false,
    logged: undefined,
    closedGate: false,
    isShieldLifted: false,
    isRequested: false,
    mayLiftGate: false,
  });
  for (const [documentId, { unlisted }] of Object.entries(page.frames)) {
    if (!unlisted && hasDeparted(documentId, frames)) delete page.frames[documentId];
  }
}
