import { storage } from 'wxt/utils/storage';
import { z } from 'zod';
import { DEFAULT_SETTINGS, type RuleFile, ruleFileSchema, type Settings, settingsSchema } from '../schema/settings';

// Only what the operator changed is stored, so that a later release's defaults reach everyone else.
const settingsItem = storage.defineItem<Record<string, unknown>>('local:settings', { fallback: {}, version: 1 });
const rulesItem = storage.defineItem<unknown>('local:rules', { fallback: [], version: 1 });

/** A stored value that is not valid gives way to its default, and stays in storage. */
export async function readSettings(): Promise<Settings> {
  const stored = z
    .record(z.string(), z.unknown())
    .catch({})
    .parse(await settingsItem.getValue());
  const valid = Object.entries(stored).filter(([key, value]) => settingsSchema.safeParse({ [key]: value }).success);
  return valid.length > 0 ? settingsSchema.parse(Object.fromEntries(valid)) : DEFAULT_SETTINGS;
}

export async function changeSettings(changes: Partial<Settings>): Promise<void> {
  await settingsItem.setValue({ ...(await settingsItem.getValue()), ...changes });
}

export async function readOperatorRules(): Promise<RuleFile[]> {
  return ruleFileSchema.array().parse(await rulesItem.getValue());
}

export function onConfigurationChange(listener: () => void): void {
  settingsItem.watch(listener);
  rulesItem.watch(listener);
}
