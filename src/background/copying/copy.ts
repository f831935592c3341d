import { storage } from 'wxt/utils/storage';
import { isAlarm } from '../../schema/alarm';
import { isOnShow } from '../../schema/hiding';
import type { ClipboardUse, Excerpt, Release, Scope } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { Answer } from '../../schema/views';
import type { SourceOptions } from '../../screener/screener';
import { CLOSING_OVER } from '../../text/edits';
import { stripSmuggled } from '../../text/invisible';
import { counted } from '../../text/labels';
import { siteOf } from '../../text/sites';
import { currentSettings, examine, screenSource } from '../screener';
import { record } from '../storage/history';
import { dispatch } from '../tabs/dispatch';
import { tell } from '../tabs/frames';
import { answerAt, deliver, failureAsAnswer, type Requester, requesterIn } from './answers';
import { writeClipboard } from './clipboard';
import { startContextCheck } from './context-check';
import { writeForAgent } from './copy-out';
import { findSelection, menuSelection, readExcerpt } from './selection';

const WITHHELD = '[Page Canary withheld this copy: it holds a prompt injection.]';
const TITLES = { pending: 'Screening before copying…', failed: 'Nothing was copied' };

/** Text on its way to the clipboard. */
interface Copy {
  tabId: number;
  site: string;
  text: string;
  report: Report;
  /** What was left out, in sentences for the person. */
  dropped: string[];
  checksContext?: boolean;
  /** Made with the browser's own Copy, which must stay quick. */
  isOrdinary?: boolean;
}

interface CopyRequest {
  /** `either` is the selection if there is one, and otherwise the page. */
  scope: Scope | 'either';
  menuText?: string;
  checksContext?: boolean;
}

/** There is one clipboard, so one copy at a time waits for a choice. */
const heldCopy = storage.defineItem<Copy>('session:held-copy');

export async function copyWithScreening(
  requester: Requester,
  { scope, menuText, checksContext }: CopyRequest,
): Promise<void> {
  const byMenu = menuText !== undefined && { ...requester, excerpt: await menuSelection(requester, menuText) };
  const selection = scope === 'page' ? undefined : byMenu || (await findSelection(requester));
  const excerpt =
    selection?.excerpt ?? (scope === 'selection' ? undefined : await readExcerpt(requester.tabId, 0, 'page'));
  await answerAt(
    { ...requester, frameId: selection?.frameId ?? 0 },
    { ...TITLES, bySelection: !!selection },
    async (request) => {
      if (!excerpt)
        throw new Error(
          scope === 'selection' ? 'Select some text first.' : 'This page cannot be read. Select text in it instead.',
        );
      const copy = await prepare(requester, excerpt, request);
      if ((await clipboardUse(requester.tabId, selection?.frameId ?? 0)) === 'replaced')
        throw new Error('You copied something else meanwhile, and that was kept.');
      if ((await requesterIn(requester.tabId, 0)).visit !== requester.visit) throw new Error('You left the page.');
      return recorded(requester, copy, await offer({ ...copy, checksContext }));
    },
  );
}

/** A copy that the page's guard saw. Unless the guard cancelled it, it is on the clipboard already, and stays if it is clean. */
export async function screenOrdinaryCopy(
  requester: Requester,
  { text, wasCancelled, copy }: { text: string; wasCancelled: boolean; copy: number },
): Promise<void> {
  const { tabId } = requester;
  const { report } = await examine(text, { withModels: false });
  if (report.verdict === 'PASS' && !wasCancelled) {
    if (requester.answer?.held)
      await Promise.all([forgetHeldCopy(tabId), dispatch(tabId, [{ type: 'answered', visit: requester.visit }])]);
    return;
  }
  const answer = await failureAsAnswer(TITLES.failed, async () => {
    // Whatever the person has copied since must stay, so a verdict that comes too late only warns.
    const isHeld = wasCancelled && report.verdict === 'BLOCK' && (await currentSettings()).gate_tools;
    if (!isHeld && (await clipboardUse(tabId, requester.frameId, copy)) !== 'unused') {
      const title = isAlarm(report.verdict)
        ? 'Your earlier copy may steer an agent'
        : 'Your earlier copy is unverified';
      return { title, lines: ['The clipboard was left alone, since you may have copied something else.'], report };
    }
    const offered = await offer({
      tabId,
      site: siteOf(requester.address),
      text,
      report,
      dropped: [],
      isOrdinary: true,
    });
    if (isAlarm(report.verdict)) recorded(requester, { text, report }, offered);
    if (!offered.held || wasCancelled) return offered;
    await writeClipboard(WITHHELD);
    return { ...offered, lines: ['It was taken off the clipboard.'] };
  });
  await deliver(requester, answer, true);
}

function clipboardUse(tabId: number, frameId: number, copy?: number): Promise<ClipboardUse | undefined> {
  return tell(tabId, { frameId }, { type: 'clipboardUse', copy });
}

export async function forgetHeldCopy(tabId: number): Promise<void> {
  if ((await heldCopy.getValue())?.tabId === tabId) await heldCopy.removeValue();
}

export function releaseCopy(requester: Requester, how: Release): Promise<void> {
  return answerAt(requester, TITLES, async (request) => {
    const copy = await heldCopy.getValue();
    if (!requester.answer?.held || copy?.tabId !== requester.tabId)
      throw new Error('That copy is no longer waiting. Copy it again.');
    await heldCopy.removeValue();
    if (how === 'anyway') return recorded(requester, copy, await write(copy));
    const options = { ...request, withModels: !copy.isOrdinary };
    const [{ text = '', words = [] } = {}] = await (await examine(copy.text, options)).redact(CLOSING_OVER);
    if (text.trim() === '') throw new Error('Nothing is left once the injection is removed.');
    const { report } = await examine(text, options, copy.report.gaps);
    const dropped = [`Removed ${counted(words.length, 'passage')} that held an injection.`, ...copy.dropped];
    const answer = await offer({ ...copy, text, report, dropped });
    void record(requester, 'copy', copy.report, copy.text, answer.held ? 'held' : 'cleaned');
    return { ...answer, removed: words };
  });
}

function recorded(requester: Requester, { report, text }: Pick<Copy, 'report' | 'text'>, answer: Answer): Answer {
  void record(requester, 'copy', report, text, answer.held ? 'held' : isAlarm(report.verdict) ? 'warned' : 'copied');
  return answer;
}

/** The verdict is that of the text that would be copied: an injection that is dropped with the hidden text cannot travel. */
async function prepare({ tabId, address }: Requester, excerpt: Excerpt, request: SourceOptions): Promise<Copy> {
  const { text, removed } = stripSmuggled(excerpt.markdown);
  if (text.trim() === '') throw new Error('There is no visible text to copy.');
  const { report } = await examine(text, request, excerpt.gaps);
  const hidden = excerpt.passages.filter(({ channel, hiding }) => channel === 'text' && !isOnShow(hiding));
  const dropped = [
    hidden.length > 0 && `Left out ${counted(hidden.length, 'hidden passage')}.`,
    removed > 0 && `Left out ${counted(removed, 'invisible character')}.`,
    excerpt.frames > 0 && `Left out ${counted(excerpt.frames, 'frame')}.`,
    excerpt.editedFields > 0 && 'Left out the fields that you typed in. Select their text to copy it.',
  ].filter((line) => line !== false);
  if (!isAlarm(report.verdict)) {
    const whole = await screenSource(excerpt, { profile: 'browsing', withModels: false });
    if (isAlarm(whole.report.verdict)) dropped.push('What was left out held a likely injection.');
  }
  return { tabId, site: siteOf(address), text, report, dropped };
}

async function offer(copy: Copy): Promise<Answer> {
  if (copy.report.verdict !== 'BLOCK' || !(await currentSettings()).gate_tools) return write(copy);
  await heldCopy.setValue(copy);
  return {
    title: 'Not copied: this holds a prompt injection',
    lines: ['The clipboard is unchanged.'],
    report: copy.report,
    held: true,
  };
}

async function write({ tabId, site, text, report, dropped, checksContext, isOrdinary }: Copy): Promise<Answer> {
  if (checksContext) {
    await startContextCheck(text, report, site, await chrome.tabs.get(tabId));
    const next = 'Paste it to your agent, then paste the reply under "Context check" in the popup.';
    return { title: 'Copied with a context check', lines: [next, ...dropped], report };
  }
  await writeForAgent(text, report, site);
  const clean = report.verdict !== 'PASS' ? 'Copied, but unverified' : isOrdinary ? 'Copied' : 'Copied as Markdown';
  return { title: isAlarm(report.verdict) ? 'Copied with a warning for the agent' : clean, lines: dropped, report };
}
