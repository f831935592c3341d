import { storage } from 'wxt/utils/storage';
import { isOnShow } from '../schema/hiding';
import type { Excerpt, Release, Scope } from '../schema/messages';
import type { Report } from '../schema/report';
import type { Answer } from '../schema/views';
import { removeInjections } from '../screen/remove';
import { isAlarm } from '../screen/report';
import { textPassages } from '../screen/screen';
import { fenceUntrusted, warningFor } from '../screen/warning';
import { stripSmuggled } from '../text/invisible';
import { counted } from '../text/labels';
import { writeClipboard } from './clipboard';
import { currentSettings, screenPassages } from './engine';
import { deliver, type Origin } from './notices';
import { rememberCopy } from './own-copies';
import { findSelection, plainExcerpt, readExcerpt } from './selection';
import { siteOf, withTab } from './tab-store';

/** Text on its way to the clipboard. */
interface Copy {
  tabId: number;
  text: string;
  report: Report;
  /** What was left out, in sentences for the person. */
  dropped: string[];
}

/** There is one clipboard, so one copy at a time waits for a choice. */
const heldCopy = storage.defineItem<Copy>('session:held-copy');

/** With `either`, copies the selection if there is one and otherwise the page. */
export async function copyWithScreening(origin: Origin, scope: Scope | 'either', menuText?: string): Promise<void> {
  const selection = scope === 'page' ? undefined : await selectionFor(origin, menuText);
  const excerpt =
    selection?.excerpt ?? (scope === 'selection' ? undefined : await readExcerpt(origin.tabId, 0, 'page'));
  const answerAt = { ...origin, frameId: selection?.frameId ?? 0 };
  const answer = await failureAsAnswer(async () => {
    if (!excerpt)
      throw new Error(
        scope === 'selection' ? 'Select some text first.' : 'This page cannot be read. Select text in it instead.',
      );
    await deliver(answerAt, { title: 'Screening before copying…', lines: [] }, selection !== undefined);
    return offer(await prepare(origin.tabId, excerpt));
  });
  await deliver(answerAt, answer, selection !== undefined);
}

export async function releaseCopy(origin: Origin, how: Release): Promise<void> {
  const answer = await failureAsAnswer(async () => {
    const [copy, isHeld] = await Promise.all([
      heldCopy.getValue(),
      withTab(origin.tabId, ({ page }) => page.answer?.held),
    ]);
    if (!isHeld || copy?.tabId !== origin.tabId) throw new Error('That copy is no longer waiting. Copy it again.');
    await heldCopy.removeValue();
    if (how === 'anyway') return write(copy);
    const { text, report, paragraphs } = await removeInjections(copy.text, copy.report, screenCopy);
    if (text === '') throw new Error('Nothing is left once the injection is removed.');
    return offer({
      ...copy,
      text,
      report,
      dropped: [`Removed ${counted(paragraphs, 'paragraph')} that held an injection.`, ...copy.dropped],
    });
  });
  await deliver(origin, answer, false);
}

async function selectionFor({ tabId, frameId }: Origin, menuText?: string): ReturnType<typeof findSelection> {
  if (menuText === undefined) return findSelection(tabId);
  return { frameId, excerpt: (await readExcerpt(tabId, frameId, 'selection')) ?? plainExcerpt(menuText) };
}

/** The verdict is that of the text that would be copied: an injection that is dropped with the hidden text cannot travel. */
async function prepare(tabId: number, excerpt: Excerpt): Promise<Copy> {
  const { text, removed } = stripSmuggled(excerpt.markdown);
  if (text.trim() === '') throw new Error('There is no visible text to copy.');
  const report = await screenCopy(text, excerpt.unread);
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
    const whole = await screenPassages(excerpt.passages, { requested: false, withCanary: false });
    if (isAlarm(whole.verdict)) dropped.push('What was left out held a likely injection.');
  }
  return { tabId, text, report, dropped };
}

function screenCopy(text: string, unread?: string[]): Promise<Report> {
  return screenPassages(textPassages(text, 'copy'), { requested: true, withCanary: true, unread });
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

async function write({ tabId, text, report, dropped }: Copy): Promise<Answer> {
  const isWarned = isAlarm(report.verdict);
  const copied = isWarned ? `${warningFor(report, await siteOf(tabId))}\n\n${fenceUntrusted(text)}` : text;
  await writeClipboard(copied);
  if (isWarned) await rememberCopy(copied, report);
  const title = isWarned
    ? 'Copied with a warning for the agent'
    : report.verdict === 'PASS'
      ? 'Copied as Markdown'
      : 'Copied, but unverified';
  return { title, lines: dropped, report };
}

async function failureAsAnswer(work: () => Promise<Answer>): Promise<Answer> {
  return work().catch((error: Error) => ({ title: 'Nothing was copied', lines: [error.message] }));
}
