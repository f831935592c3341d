import { isAlarm } from '../../schema/alarm';
import type { Batch, BatchReply, ShieldCommand } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import { scoringPartOf } from '../../schema/settings';
import { recordCuts } from '../protection/agent-record';
import { earlyCuts, NO_SHIELD, shieldCommand, withholds, withholdsFrom } from '../protection/shield';
import { siteRulesFor } from '../protection/site-mode';
import { configuration, screenSource } from '../screener';
import { dispatch, type TabView } from './dispatch';
import { inFrame, tell } from './frames';
import { addressOf, type TabEvent } from './state';

export interface Sender {
  tabId: number;
  frameId: number;
  documentId: string;
  url: string;
  /** The address of the tab's top page. */
  topAddress?: string;
}

type FromDocument<Event = TabEvent> = Event extends TabEvent ? Omit<Event, 'documentId' | 'frameId'> : never;

/** Dispatches events that a document caused. */
export function dispatchFrom({ tabId, frameId, documentId, url }: Sender, ...events: FromDocument[]): Promise<TabView> {
  const own = events.map((event) => ({ ...event, documentId, frameId }) as TabEvent);
  return dispatch(tabId, own, { documentId, frameId, url, errorOccurred: false, isUnlisted: true });
}

/** Screens what a document sent. The reply says what to withhold, and what to send next. */
export async function receiveBatch(sender: Sender, batch: Batch): Promise<BatchReply> {
  const { tabId, frameId, documentId, topAddress } = sender;
  const { extent, gaps, childFrames, opaque, isFixed } = batch;
  const isWhole = extent !== 'changes';
  const routed: FromDocument[] = extent === 'route' ? [{ type: 'routed' }] : [];
  const { tab } = await dispatchFrom(sender, ...routed, { type: 'changing', isLarge: false });
  const { settings, ruleFiles } = (await configuration()).screener;
  const { siteMode, isProtected } = siteRulesFor(addressOf(tab) ?? topAddress, settings);
  if (siteMode === 'paused') {
    await dispatchFrom(sender, { type: 'skipped' });
    return { next: 'nothing', command: NO_SHIELD, alarmed: [] };
  }

  const isShielded = isProtected && !isFixed && !tab.page.isShieldLifted;
  const isGuarded = isShielded && settings.agent_browser && settings.gate_tools;
  const passages = [...(isWhole ? (tab.responses[documentId]?.passages ?? []) : []), ...batch.passages];
  const store = (type: 'alarmed' | 'reported' | 'added', report: Report): Promise<unknown> =>
    dispatchFrom(sender, { type, document: { report: inFrame(report, frameId), gaps, childFrames, opaque, isFixed } });
  // The shield goes first: an agent may read the page within a tenth of a second.
  const onEarlyAlarm = async (early: Report): Promise<void> => {
    const command = shieldCommand(earlyCuts(early, passages), early.verdict, settings);
    if (isShielded && withholds(early, settings)) await tell(tabId, { documentId }, { type: 'shield', command });
    await store('alarmed', early);
  };
  const { report, withhold } = await screenSource(
    { passages, gaps: [], isPart: !isWhole || frameId !== 0 },
    {
      withModels: false,
      profile: isWhole && tab.page.isRequested ? 'requested' : settings.agent_browser ? 'agent' : 'browsing',
      onEarlyAlarm: isWhole ? onEarlyAlarm : undefined,
    },
  );

  // An alarm in the changes is screened again with the whole page, which may show that it is a quotation or a duplicate.
  const needsWhole = !isWhole && (isAlarm(report.verdict) || !tab.page.documents[documentId]);
  if (isWhole && isAlarm(report.verdict)) void store('alarmed', report);
  const cuts =
    isShielded && !needsWhole
      ? await withhold(settings.agent_browser && !isGuarded ? 'flag' : withholdsFrom(settings))
      : [];
  if (isGuarded && cuts.length > 0) void recordCuts(sender, report, cuts, passages);
  if (!needsWhole) void store(isWhole ? 'reported' : 'added', report);

  const byModels = isShielded && isWhole ? tab.page.modelResult : undefined;
  const others = byModels && withholds(byModels.report, settings) ? byModels : undefined;
  const verdict = cuts.length === 0 && others ? others.report.verdict : report.verdict;
  const command: ShieldCommand = {
    ...shieldCommand([...cuts, ...(others?.cuts[documentId] ?? [])], verdict, settings),
    isPartial: !isWhole,
  };
  const prescreener = isGuarded ? { settings: scoringPartOf(settings), rules: ruleFiles } : undefined;
  return {
    prescreener,
    next: needsWhole ? 'whole' : 'changes',
    command,
    alarmed: report.findings.map(({ passage }) => passage),
  };
}
