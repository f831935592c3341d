import type { FromContent } from '../schema/messages';
import type { Report } from '../schema/report';
import { isAlarm } from '../screen/report';
import { pasteNotice } from '../text/labels';
import { screenPassages } from './engine';
import { showNotice } from './frames';
import { record } from './history';
import { withTab } from './tab-store';

/**
 * Screens a paste with the tiers that could not run while it arrived. The canary is left out:
 * a paste is often the person's own prompt, and any prompt moves a canary.
 */
export async function screenPaste(
  tabId: number,
  { passages, occasion }: Extract<FromContent, { type: 'pasted' }>,
): Promise<Report> {
  const report = await screenPassages(passages, { requested: false, withModels: false });
  const notice = occasion === 'cramped' && pasteNotice(report);
  if (notice) void showNotice(tabId, 0, notice);
  if (!isAlarm(report.verdict) || occasion === 'cleaning') return report;
  await withTab(tabId, ({ page }) => {
    page.answer = { title: 'Your last paste', lines: [], report };
  });
  void record(tabId, 'paste', report, passages[0]?.text ?? '');
  return report;
}
