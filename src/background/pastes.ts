import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import { isAlarm } from '../screen/report';
import { screenPassages } from './engine';
import { record } from './history';
import { withTab } from './tab-store';

/**
 * Screens a paste with the tiers that could not run while it arrived. The canary is left out:
 * a paste is often the person's own prompt, and any prompt moves a canary.
 */
export async function screenPaste(tabId: number, passages: Passage[]): Promise<Report> {
  const report = await screenPassages(passages, { requested: false, withModels: false });
  if (!isAlarm(report.verdict)) return report;
  await withTab(tabId, ({ page }) => {
    page.answer = { title: 'Your last paste', lines: [], report };
  });
  void record(tabId, 'paste', report, passages[0]?.text ?? '');
  return report;
}
