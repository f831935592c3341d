import { browser } from 'wxt/browser';
import { isAlarm } from '../../schema/alarm';
import type { FromUi, UiReplies } from '../../schema/protocol';
import type { Source } from '../../schema/source';
import { INTERRUPTED } from '../../text/labels';
import { siteOf } from '../../text/sites';
import { recallCopy } from '../copying/own-copies';
import { jobState, runJob } from '../jobs';
import { gatedUntil } from '../protection/gate';
import { NO_SHIELD } from '../protection/shield';
import { siteRulesFor } from '../protection/site-mode';
import { currentSettings, examine, screenSource } from '../screener';
import { record } from '../storage/history';
import { dispatch, refresh, rescreen } from '../tabs/dispatch';
import { tell } from '../tabs/frames';

export async function statusFor(tabId: number): Promise<UiReplies['status']> {
  const [{ tab, status }, browserTab, settings] = await Promise.all([
    refresh(tabId),
    browser.tabs.get(tabId).catch(() => undefined),
    currentSettings(),
  ]);
  const address = browserTab?.url ?? '';
  const { siteMode, isAgentSite, isProtected } = siteRulesFor(address, settings);
  const { answer, cutStatuses, isShieldLifted = false } = tab.page;
  const isFixed = Object.values(tab.page.documents).some((part) => part.isFixed && isAlarm(part.report.verdict));
  const isOrphan = answer?.isPending && !jobState(tabId, 'excerpt');
  const until = isProtected ? gatedUntil(tab, { now: Date.now(), settings }) : undefined;
  const here = settings.dismissed.filter(({ site }) => site === siteOf(address));
  const dismissed = new Set(here.map(({ words }) => words)).size;
  return {
    status,
    site: siteOf(address),
    answer: isOrphan ? INTERRUPTED : answer,
    protection:
      /^https?:/.test(address) || status.kind === 'screened'
        ? { siteMode, isAgentSite, isProtected, dismissed, cutStatuses, isShieldLifted, isFixed, gatedUntil: until }
        : undefined,
  };
}

export async function switchShield(tabId: number, isOn: boolean): Promise<void> {
  await dispatch(tabId, [{ type: 'shieldSwitched', isOn }]);
  await (isOn ? rescreen(tabId, 'settings') : tell(tabId, {}, { type: 'shield', command: NO_SHIELD }));
}

export async function screenText(tabId: number, text: string): Promise<UiReplies['screenText']> {
  const earlier = await recallCopy(text);
  if (earlier) return { report: earlier, ownCopy: true };
  const { report } = await runJob(tabId, 'text', (job) => examine(text, job));
  void record({ tabId }, 'text', report, text, 'told');
  return { report, ownCopy: false };
}

export async function screenFile(tabId: number, source: Source): Promise<UiReplies['screenFile']> {
  const { report, withhold } = await runJob(tabId, 'file', (job) => screenSource(source, job));
  void record({ tabId }, 'file', report, source.passages.map(({ text }) => text).join('\n'), 'told');
  return { report, cuts: await withhold() };
}

export async function withheldIn(tabId: number): Promise<UiReplies['withheld']> {
  const { frames } = (await refresh(tabId)).tab;
  const replies = await Promise.all(frames.map(({ documentId }) => tell(tabId, { documentId }, { type: 'withheld' })));
  return frames.flatMap(({ frameId }, index) =>
    (replies[index] ?? []).map((passage) => ({ ...passage, frame: frameId })),
  );
}

/** What stands in a frame that cannot be seen is shown by the top document, at that frame's place. */
export async function showOnPage({
  tabId,
  frame,
  passage,
  title,
  words,
}: FromUi & { type: 'reveal' }): Promise<boolean> {
  const reply = await tell(tabId, { frameId: frame }, { type: 'reveal', at: { passage }, title, words });
  if (typeof reply !== 'number') return reply === true;
  return (await tell(tabId, { frameId: 0 }, { type: 'reveal', at: { frame: reply }, title, words })) === true;
}
