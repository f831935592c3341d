import { storage } from 'wxt/utils/storage';
import type { Report } from '../schema/report';

const MAX_REMEMBERED = 50;

/** Copies that left with a warning, by hash. Kept until the browser closes, without their words. */
const copies = storage.defineItem<{ hash: string; report: Report }[]>('session:own-copies', { fallback: [] });

export async function rememberCopy(text: string, report: Report): Promise<void> {
  const entry = { hash: await hashOf(text), report: { ...report, findings: [] } };
  await copies.setValue([...(await copies.getValue()), entry].slice(-MAX_REMEMBERED));
}

/** The report that a text was given when we copied it. */
export async function recallCopy(text: string): Promise<Report | undefined> {
  const hash = await hashOf(text);
  return (await copies.getValue()).find((entry) => entry.hash === hash)?.report;
}

/** Clipboards and text boxes change line endings. */
async function hashOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text.replace(/\r\n?/g, '\n').trim()));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}
