import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import { type Changes, validPart } from '../../schema/config';

/** A browser's first read of managed storage can stall for several seconds. */
const PATIENCE_MS = 100;

const lastKnown = storage.defineItem<Changes>('session:policy', { fallback: {} });
let onLateChange: (() => void) | undefined;
let hasAnswered = false;

/** Firefox rejects when there is no policy. */
export async function readPolicy(): Promise<Changes> {
  const policy = validPart(await browser.storage.managed.get().catch(() => ({})));
  const isNews = JSON.stringify(policy) !== JSON.stringify(await lastKnown.getValue());
  if (isNews) await lastKnown.setValue(policy).catch(() => undefined);
  if (isNews && !hasAnswered) onLateChange?.();
  hasAnswered = true;
  return policy;
}

/** The policy, or while the browser is slow to give it, the one last seen. A verdict must not wait for it. */
export function policySoFar(): Promise<Changes> {
  if (hasAnswered) return readPolicy();
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  return Promise.race([readPolicy(), patience.then(() => lastKnown.getValue())]);
}

/** For a policy that turns out not to be the one last seen. */
export function onLatePolicy(listener: () => void): void {
  onLateChange = listener;
}
