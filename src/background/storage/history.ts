import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import * as z from 'zod';
import { type HistoryEntry, historyEntrySchema, MAX_HISTORY_ENTRIES } from '../../schema/history';
import type { Report } from '../../schema/report';
import { hashOf } from '../../text/hash';
import { foundIn } from '../../text/labels';
import { siteOf } from '../../text/sites';
import { currentSettings } from '../screener';
import { FORMAT_VERSION, write } from './storage';

const logSchema = z.object({ salt: z.string(), entries: z.array(z.unknown()) });
const logItem = storage.defineItem<unknown>('local:history', { version: FORMAT_VERSION });

/** Never rejects: a log that cannot be written must not cost a verdict. */
export async function record(
  { tabId, address }: { tabId: number; address?: string },
  source: HistoryEntry['source'],
  report: Report,
  text: string,
  outcome: HistoryEntry['outcome'],
): Promise<void> {
  const tab = await browser.tabs.get(tabId).catch(() => undefined);
  // A tab that has closed may have been a private one.
  if (!tab || tab.incognito || !(await currentSettings()).keep_history) return;
  await write(async () => {
    const { salt, entries } = await readLog();
    const entry: HistoryEntry = {
      time: new Date().toISOString(),
      site: source === 'text' ? '' : siteOf(address),
      source,
      verdict: report.verdict,
      score: report.score,
      signals: [...new Set(report.findings.map(({ rule }) => rule))],
      coverage: report.coverage.map(({ tier, status, characters, total }) => ({ tier, status, characters, total })),
      hash: hashOf(`${salt}\n${text}`),
      found: foundIn(report),
      outcome,
    };
    return { history: { salt, entries: [...entries, entry].slice(-MAX_HISTORY_ENTRIES) } };
  }).catch((error: Error) => console.warn(`The history was not written. ${error.message}`));
}

/** Newest first. */
export async function readHistory(): Promise<HistoryEntry[]> {
  return (await readLog()).entries.flatMap((entry) => historyEntrySchema.safeParse(entry).data ?? []).reverse();
}

/** The salt goes too, so that later hashes cannot be matched with exported ones. */
export function clearHistory(): Promise<void> {
  return write(async () => ({ history: emptyLog() }));
}

async function readLog(): Promise<z.infer<typeof logSchema>> {
  return logSchema.catch(emptyLog).parse(await logItem.getValue());
}

function emptyLog(): z.infer<typeof logSchema> {
  return { salt: crypto.randomUUID(), entries: [] };
}
