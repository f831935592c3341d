import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import * as z from 'zod';
import { type HistoryEntry, historyEntrySchema, MAX_HISTORY_ENTRIES, RECORD_HEADER } from '../../schema/history';
import type { Report } from '../../schema/report';
import { hashOf } from '../../text/hash';
import { foundIn } from '../../text/labels';
import { siteOf } from '../../text/sites';
import { currentSettings } from '../screener';
import { FORMAT_VERSION, write } from './storage';

const logSchema = z.object({ salt: z.string(), entries: z.array(z.unknown()) });
const logItem = storage.defineItem<unknown>('local:history', { version: FORMAT_VERSION });

/** A quarter of what the browser lets an extension store. */
const MAX_CHARACTERS = 2_500_000;

/** An entry, with the text that its hash is made from. */
export type NewEntry = Omit<HistoryEntry, 'time' | 'hash'> & { text: string };

export function record(
  { tabId, address }: { tabId: number; address?: string },
  source: HistoryEntry['source'],
  report: Report,
  text: string,
  outcome: HistoryEntry['outcome'],
): Promise<void> {
  return addToHistory(tabId, [
    { ...factsOf(report), site: source === 'text' ? '' : siteOf(address), source, text, outcome },
  ]);
}

export function factsOf(report: Report): Pick<HistoryEntry, 'verdict' | 'score' | 'signals' | 'coverage' | 'found'> {
  return {
    verdict: report.verdict,
    score: report.score,
    signals: [...new Set(report.findings.map(({ rule }) => rule))],
    coverage: report.coverage.map(({ tier, status, characters, total }) => ({ tier, status, characters, total })),
    found: foundIn(report),
  };
}

/** Never rejects: a log that cannot be written must not cost a verdict. A page is screened many times, and what it had withheld is kept once. */
export async function addToHistory(tabId: number, added: readonly NewEntry[]): Promise<void> {
  const tab = await browser.tabs.get(tabId).catch(() => undefined);
  // A tab that has closed may have been a private one.
  if (!tab || tab.incognito || !(await currentSettings()).keep_history) return;
  await write(async () => {
    const { salt, entries } = await readLog();
    const known = new Set(entries.map((entry) => (entry as HistoryEntry | null)?.hash));
    const fresh = added
      .map(({ text, ...entry }) => ({ time: new Date().toISOString(), ...entry, hash: hashOf(`${salt}\n${text}`) }))
      .filter(({ withheld, hash }) => !withheld || (!known.has(hash) && known.add(hash)));
    let room = MAX_CHARACTERS;
    const newestFirst = [...entries, ...fresh].slice(-MAX_HISTORY_ENTRIES).reverse();
    const kept = newestFirst.filter((entry) => {
      room -= JSON.stringify(entry).length;
      return room > 0;
    });
    kept.reverse();
    if (fresh.some(({ withheld }) => withheld)) await writeRecord(kept);
    return fresh.length > 0 ? { history: { salt, entries: kept } } : {};
  }).catch((error: Error) => console.warn(`The history was not written. ${error.message}`));
}

/** The browser's storage is a database that only a browser can open. Its private files are plain ones in the profile. */
async function writeRecord(entries: readonly unknown[]): Promise<void> {
  try {
    const folder = await navigator.storage.getDirectory();
    const file = await (await folder.getFileHandle('record.jsonl', { create: true })).createWritable();
    await file.write([RECORD_HEADER, ...entries.map((entry) => JSON.stringify(entry))].join('\n'));
    await file.close();
  } catch (error) {
    console.warn(`The record was not written to its file. ${(error as Error).message}`);
  }
}

/** Newest first. */
export async function readHistory(): Promise<HistoryEntry[]> {
  return (await readLog()).entries.flatMap((entry) => historyEntrySchema.safeParse(entry).data ?? []).reverse();
}

/** The salt goes too, so that later hashes cannot be matched with exported ones. */
export function clearHistory(): Promise<void> {
  return write(() => writeRecord([]).then(() => ({ history: emptyLog() })));
}

async function readLog(): Promise<z.infer<typeof logSchema>> {
  return logSchema.catch(emptyLog).parse(await logItem.getValue());
}

function emptyLog(): z.infer<typeof logSchema> {
  return { salt: crypto.randomUUID(), entries: [] };
}
