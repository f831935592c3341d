import { browser } from 'wxt/browser';
import type * as z from 'zod';
import type { Notice, ToContent } from '../schema/messages';
import type { Passage } from '../schema/passage';
import { passageSchema } from '../schema/passage';
import type { Report } from '../schema/report';
import { type LiveFrame, withTab } from './tab-store';

/** A frame, the one document that must still be in it, or with neither, every frame. */
export interface Target {
  frameId?: number;
  documentId?: string;
}

/** Resolves to nothing where no content script runs. */
export async function tell(tabId: number, target: Target, message: ToContent): Promise<unknown> {
  return chrome.tabs.sendMessage(tabId, message, target).catch(() => undefined);
}

export async function ask<T>(
  tabId: number,
  target: Target,
  message: ToContent,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return schema.safeParse(await tell(tabId, target, message)).data;
}

export async function showNotice(tabId: number, frameId: number, notice: Notice): Promise<boolean> {
  return (await tell(tabId, { frameId }, { type: 'notice', notice })) === true;
}

/** Everything that a document has read of itself so far, with its response headers. */
export async function passagesOf(tabId: number, documentId: string): Promise<Passage[] | undefined> {
  const passages = await ask(tabId, { documentId }, { type: 'passages' }, passageSchema.array());
  return passages && [...(await withTab(tabId, (tab) => tab.headers[documentId] ?? [])), ...passages];
}

/** Asks a silent document to report, first giving it a content script if it has none. False if the browser refuses. */
export async function rouse(tabId: number, { documentId }: LiveFrame): Promise<boolean> {
  if (await tell(tabId, { documentId }, { type: 'report' })) return true;
  const files = browser.runtime.getManifest().content_scripts?.[0]?.js ?? [];
  return chrome.scripting
    .executeScript({ target: { tabId, documentIds: [documentId] }, files, injectImmediately: true })
    .then(
      () => true,
      () => false,
    );
}

export function inFrame(report: Report, frame: number): Report {
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, frame })) };
}
