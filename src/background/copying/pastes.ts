import { isAlarm } from '../../schema/alarm';
import type { CleanedText, FromContent } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import { CLOSING_OVER } from '../../text/edits';
import { pasteNotice } from '../../text/labels';
import { examine, screenSource } from '../screener';
import { record } from '../storage/history';
import { showNotice } from '../tabs/frames';
import { deliver, requesterIn } from './answers';

/** A paste is often the person's own prompt, and any prompt moves a canary. */
const FOR_A_PASTE = { profile: 'agent', withModels: false } as const;

/** Screens a paste with the tiers that could not run while it arrived. */
export async function screenPaste(
  tabId: number,
  { passages, lacksRoom, wasHeld }: FromContent & { type: 'pasted' },
): Promise<Report> {
  const [requester, { report }] = await Promise.all([
    requesterIn(tabId, 'popup'),
    screenSource({ passages, gaps: [] }, FOR_A_PASTE),
  ]);
  const notice = lacksRoom && pasteNotice(report);
  if (notice) void showNotice(tabId, { frameId: 0 }, notice);
  if (!isAlarm(report.verdict)) return report;
  await deliver(requester, { title: 'Your last paste', lines: [], report });
  void record(requester, 'paste', report, passages[0]?.text ?? '', wasHeld ? 'held' : 'pasted');
  return report;
}

export async function cleanPaste(text: string): Promise<CleanedText> {
  const [cleaned] = await (await examine(text, FOR_A_PASTE)).redact(CLOSING_OVER);
  return { text: cleaned?.text ?? '', words: cleaned?.words ?? [] };
}
