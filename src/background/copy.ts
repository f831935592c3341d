import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import { isOnShow } from '../schema/hiding';
import type { Excerpt, Release, Scope } from '../schema/messages';
import type { Report } from '../schema/report';
import type { Answer } from '../schema/views';
import { removeInjections } from '../screen/remove';
import { isAlarm } from '../screen/report';
import { stripSmuggled } from '../text/invisible';
import { counted } from '../text/labels';
import { textPassages } from '../text/passages';
import { writeClipboard } from './clipboard';
import { startContextCheck } from './context-check';
import { writeForAgent } from './copy-out';
import { currentSettings, type Request, screenPassages } from './engine';
import { record } from './history';
import { runJob } from './jobs';
import { deliver, type Origin } from './notices';
import { findSelection, plainExcerpt, readExcerpt } from './selection';
import { siteOf, withTab } from './tab-store';
import { gateIfBlocked } from './tabs';

const WITHHELD = '[Page Canary withheld this copy: it holds a prompt injection.]';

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
  origin: Origin,
  { scope, menuText, checksContext }: CopyRequest,
): Promise<void> {
  const selection = scope === 'page' ? undefined : await selectionFor(origin, menuText);
  const excerpt =
    selection?.excerpt ?? (scope === 'selection' ? undefined : await readExcerpt(origin.tabId, 0, 'page'));
  await answerAt({ ...origin, frameId: selection?.frameId ?? 0 }, selection !== undefined, async (request) => {
    if (!excerpt)
      throw new Error(
        scope === 'selection' ? 'Select some text first.' : 'This page cannot be read. Select text in it instead.',
      );
    const copy = await prepare(origin.tabId, excerpt, request);
    void record(origin.tabId, 'copy', copy.report, copy.text);
    return offer({ ...copy, checksContext });
  });
}

/** A copy that the page's guard saw. Unless the guard cancelled it, it is on the clipboard already, and stays if it is clean. */
export async function screenOrdinaryCopy(origin: Origin, text: string, wasCancelled: boolean): Promise<void> {
  const { tabId } = origin;
  const report = await screenPassages(textPassages(text, 'copy'), { requested: true, withModels: false });
  if (report.verdict === 'PASS' && !wasCancelled) return;
  if (isAlarm(report.verdict)) void record(tabId, 'copy', report, text);
  const answer = await failureAsAnswer(async () => {
    const offered = await offer({ tabId, site: await siteOfTab(tabId), text, report, dropped: [], isOrdinary: true });
    if (!offered.held || wasCancelled) return offered;
    await writeClipboard(WITHHELD);
    return { ...offered, lines: ['It was taken off the clipboard.'] };
  });
  await deliver(origin, answer, true);
}

export async function forgetHeldCopy(tabId: number): Promise<void> {
  if ((await heldCopy.getValue())?.tabId === tabId) await heldCopy.removeValue();
}

export function releaseCopy(origin: Origin, how: Release): Promise<void> {
  const isHeld = withTab(origin.tabId, ({ page }) => page.answer?.held);
  return answerAt(origin, false, async (request) => {
    const copy = await heldCopy.getValue();
    if (!(await isHeld) || copy?.tabId !== origin.tabId)
      throw new Error('That copy is no longer waiting. Copy it again.');
    await heldCopy.removeValue();
    if (how === 'anyway') return write(copy);
    const { text, report, paragraphs } = await removeInjections(copy.text, copy.report, (rest) =>
      screenPassages(textPassages(rest, 'copy'), { ...request, withModels: !copy.isOrdinary }),
    );
    if (text === '') throw new Error('Nothing is left once the injection is removed.');
    const dropped = [`Removed ${counted(paragraphs, 'paragraph')} that held an injection.`, ...copy.dropped];
    return offer({ ...copy, text, report, dropped });
  });
}

async function answerAt(
  origin: Origin,
  bySelection: boolean,
  work: (request: Request) => Promise<Answer>,
): Promise<void> {
  await runJob(origin.tabId, 'excerpt', async (job) => {
    await deliver(origin, { title: 'Screening before copying…', lines: [], isPending: true }, bySelection);
    const answer = await failureAsAnswer(() => work({ requested: true, withModels: true, ...job }));
    await deliver(origin, answer, bySelection);
  });
}

async function selectionFor({ tabId, frameId }: Origin, menuText?: string): ReturnType<typeof findSelection> {
  if (menuText === undefined) return findSelection(tabId);
  return { frameId, excerpt: (await readExcerpt(tabId, frameId, 'selection')) ?? plainExcerpt(menuText) };
}

/** The verdict is that of the text that would be copied: an injection that is dropped with the hidden text cannot travel. */
async function prepare(tabId: number, excerpt: Excerpt, request: Request): Promise<Copy> {
  const { text, removed } = stripSmuggled(excerpt.markdown);
  if (text.trim() === '') throw new Error('There is no visible text to copy.');
  const site = await siteOfTab(tabId);
  const report = await screenPassages(textPassages(text, 'copy'), { ...request, unread: excerpt.unread });
  const hidden = excerpt.passages.filter(
    ({ channel, hiding }) => channel === 'text' && !isOnShow(hiding) && hiding !== 'partly',
  );
  const dropped = [
    hidden.length > 0 && `Left out ${counted(hidden.length, 'hidden passage')}.`,
    removed > 0 && `Left out ${counted(removed, 'invisible character')}.`,
    excerpt.frames > 0 && `Left out ${counted(excerpt.frames, 'frame')}.`,
    excerpt.editedFields > 0 && 'Left out the fields that you typed in. Select their text to copy it.',
  ].filter((line) => line !== false);
  if (!isAlarm(report.verdict)) {
    const whole = await screenPassages(excerpt.passages, { requested: false, withModels: false });
    if (isAlarm(whole.verdict)) dropped.push('What was left out held a likely injection.');
  }
  return { tabId, site, text, report, dropped };
}

async function offer(copy: Copy): Promise<Answer> {
  if (copy.report.verdict !== 'BLOCK' || !(await currentSettings()).gate_tools) return write(copy);
  await heldCopy.setValue(copy);
  await gateIfBlocked(copy.tabId, copy.report);
  return {
    title: 'Not copied: this holds a prompt injection',
    lines: ['The clipboard is unchanged.'],
    report: copy.report,
    held: true,
  };
}

async function write({ tabId, site, text, report, dropped, checksContext, isOrdinary }: Copy): Promise<Answer> {
  if (checksContext) {
    await startContextCheck(text, report, site, (await browser.tabs.get(tabId)).incognito);
    const next = 'Paste it to your agent, then paste the reply under "Context check" in the popup.';
    return { title: 'Copied with a context check', lines: [next, ...dropped], report };
  }
  await writeForAgent(text, report, site);
  const clean = report.verdict !== 'PASS' ? 'Copied, but unverified' : isOrdinary ? 'Copied' : 'Copied as Markdown';
  return { title: isAlarm(report.verdict) ? 'Copied with a warning for the agent' : clean, lines: dropped, report };
}

async function siteOfTab(tabId: number): Promise<string> {
  return siteOf(await browser.tabs.get(tabId));
}

async function failureAsAnswer(work: () => Promise<Answer>): Promise<Answer> {
  return work().catch((error: Error) => ({ title: 'Nothing was copied', lines: [error.message] }));
}
