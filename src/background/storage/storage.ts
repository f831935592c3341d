import PQueue from 'p-queue';
import { browser } from 'wxt/browser';
import { storage } from 'wxt/utils/storage';
import * as z from 'zod';
import { addressOf } from '../../canary/providers';
import { type Changes, isObject, settingsFrom, validPart, withChanges } from '../../schema/config';
import { type RuleFile, ruleFileSchema, type Settings } from '../../schema/settings';
import { onLatePolicy, policySoFar, readPolicy } from './policy';
import { readPreset } from './preset';

export const FORMAT_VERSION = 1;

// Only what the operator changed is stored, so that a later release's defaults reach everyone else.
const settingsItem = storage.defineItem<unknown>('local:settings', { fallback: {}, version: FORMAT_VERSION });
const rulesItem = storage.defineItem<unknown>('local:rules', { fallback: [], version: FORMAT_VERSION });
const keysItem = storage.defineItem<unknown>('local:keys', { fallback: {}, version: FORMAT_VERSION });
/** Set at install. It is apart from the settings, which hold only what the operator chose. */
const lacksOllamaItem = storage.defineItem<boolean>('local:lacksOllama', { fallback: false });

const writes = new PQueue({ concurrency: 1 });

/** A policy outranks the operator. A value that is not valid gives way to its default, and stays in storage. */
export async function readSettings(): Promise<Settings> {
  const [own, managed, preset, lacksOllama] = await Promise.all([
    readChanges(),
    policySoFar(),
    readPreset(),
    lacksOllamaItem.getValue(),
  ]);
  const chosen = [validPart(own), managed].reduce(withChanges, preset.changes);
  return settingsFrom({ ...(lacksOllama && !chosen.base_url && { enable_canary: false }), ...chosen }, 'Settings');
}

/** The canary is then off until the operator switches it on, or gives it an address. */
export function noteNoOllama(): Promise<void> {
  return lacksOllamaItem.setValue(true);
}

export function resetSettings(keys: readonly string[]): Promise<void> {
  return write(async () => ({
    settings: Object.fromEntries(Object.entries(await readChanges()).filter(([key]) => !keys.includes(key))),
  }));
}

export async function readChanges(): Promise<Changes> {
  return z
    .record(z.string(), z.unknown())
    .catch({})
    .parse(await settingsItem.getValue());
}

/** `change` sees the settings of its own turn, so that two quick edits of a list both count. */
export function changeSettings(change: (current: Settings) => Changes): Promise<void> {
  return write(async () => {
    const changes = withChanges({}, change(await readSettings()));
    const policy = await readPolicy();
    const keysOf = (all: Changes): string[] =>
      Object.entries(all).flatMap(([key, value]) =>
        isObject(value) ? Object.keys(value).map((inner) => `${key}.${inner}`) : key,
      );
    const fixed = keysOf(changes).find((key) => keysOf(policy).includes(key));
    if (fixed) throw new Error(`${fixed} is set by your organisation's policy. Ask its administrator to change it.`);
    const stored = await readChanges();
    const next = withChanges(validPart(stored), changes);
    settingsFrom(next, 'Nothing was changed');
    return { settings: { ...stored, ...next } };
  });
}

export async function readOperatorRules(): Promise<RuleFile[]> {
  const files = ruleFileSchema.array().safeParse(await rulesItem.getValue()).data;
  if (!files) throw new Error('They are damaged in storage. Import or save them again on the options page.');
  return files;
}

/** A key is stored under the origin that it was entered for, so no later setting or import can send it elsewhere. */
export async function readKey(settings: Settings): Promise<string | undefined> {
  return (await readKeys())[keyOriginOf(settings)] || undefined;
}

export function changeKey(key: string): Promise<void> {
  return write(async () => ({ keys: { ...(await readKeys()), [keyOriginOf(await readSettings())]: key } }));
}

async function readKeys(): Promise<Record<string, string>> {
  return z
    .record(z.string(), z.string())
    .catch({})
    .parse(await keysItem.getValue());
}

function keyOriginOf(settings: Settings): string {
  return new URL(addressOf(settings)).origin;
}

export function onConfigurationChange(listener: () => void): void {
  onLatePolicy(listener);
  browser.storage.onChanged.addListener((changes, area) => {
    if (
      area === 'managed' ||
      (area === 'local' && ['settings', 'rules', 'keys', 'lacksOllama'].some((key) => key in changes))
    )
      listener();
  });
}

/** Stores items with their format's version, all or none. */
export function write(prepare: () => Promise<Record<string, unknown>>): Promise<void> {
  return writes.add(async () => {
    const items = await prepare();
    const versions = Object.keys(items).map((key) => [`${key}$`, { v: FORMAT_VERSION }]);
    await browser.storage.local.set({ ...items, ...Object.fromEntries(versions) }).catch((error: Error) => {
      throw new Error(
        `Nothing was changed: the browser could not store it (${error.message}). Clear the history or remove some rules, and try again.`,
      );
    });
  });
}
