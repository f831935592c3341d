import { storage } from 'wxt/utils/storage';
import type { Report } from '../../schema/report';
import { hashOf } from '../../text/hash';

const MAX_REMEMBERED = 50;

/** Copies that left with our own words added, by hash. Kept until the browser closes, without their words. */
const copies = storage.defineItem<{ hash: string; report: Report }[]>('session:own-copies', { fallback: [] });

export async function rememberCopy(text: string, report: Report): Promise<void> {
  const entry = { hash: hashOf(text), report: { ...report, findings: [] } };
  await copies.setValue([...(await copies.getValue()), entry].slice(-MAX_REMEMBERED));
}

/** The report that a text was given when we copied it. */
export async function recallCopy(text: string): Promise<Report | undefined> {
  const hash = hashOf(text);
  return (await copies.getValue()).find((entry) => entry.hash === hash)?.report;
}

export async function ownCopyHashes(): Promise<string[]> {
  return (await copies.getValue()).map(({ hash }) => hash);
}
