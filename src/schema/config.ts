import * as z from 'zod';
import { ruleFileSchema, type Settings, settingsSchema } from './settings';

/** The extension's export, and the command line's configuration: any of the settings, and the operator's rules. */
const configSchema = settingsSchema.extend({
  version: z
    .literal(1, {
      error: ({ input }) =>
        typeof input === 'number' && input > 1
          ? 'This file is from a later release. Update Page Canary'
          : 'Use the number 1',
    })
    .optional(),
  rules: z.array(ruleFileSchema).default([]),
});

/** Settings as they are stored and exported: only those that the operator changed. */
export type Changes = Record<string, unknown>;

export interface Config {
  changes: Changes;
  rules: z.infer<typeof ruleFileSchema>[];
}

export function parseConfig(text: string, where: string): Config {
  return configFrom(parseJson(text, z.unknown(), where), where);
}

export function configFrom(value: unknown, where: string): Config {
  const anyObject = z.record(z.string(), z.unknown(), { error: 'Use one JSON object, such as {"risk_threshold": 50}' });
  const given = withChanges({}, checked(value, anyObject, where));
  const { rules, version: _version, ...settings } = checked(given, configSchema, where);
  // The schema fills in defaults, which are no changes.
  const only = (all: object, keys: Changes): Changes =>
    Object.fromEntries(Object.entries(all).filter(([key]) => keys[key] !== undefined));
  const recall = isObject(given.recall) ? only(settings.recall, given.recall) : undefined;
  return { rules, changes: only({ ...settings, recall }, given) };
}

/** A list that was edited from `was` to `edited` keeps what others have added to it, or taken from it, meanwhile. */
export function withListChanges(current: Changes, edited: Changes, was: Changes): Changes {
  const keysOf = (list: unknown): Set<string> => new Set([list].flat().map((entry) => JSON.stringify(entry)));
  const merged = Object.entries(edited).map(([key, list]) => {
    const now = current[key];
    if (!Array.isArray(list) || !Array.isArray(now) || !(key in was)) return [key, list];
    const [before, theirs, mine] = [keysOf(was[key]), keysOf(now), keysOf(list)];
    const kept = [...new Set([...theirs, ...mine])].filter(
      (entry) => !before.has(entry) || (theirs.has(entry) && mine.has(entry)),
    );
    return [key, kept.map((entry) => JSON.parse(entry))];
  });
  return Object.fromEntries(merged);
}

/** Lays changes over others, and adds their lists to those that are there. */
export function withListsJoined(base: Changes, changes: Changes): Changes {
  const noLists = Object.fromEntries(Object.keys(changes).map((key) => [key, []]));
  return withChanges(base, withListChanges(base, changes, noLists));
}

/** Lays changes over others. `recall.count` names a key inside `recall`, and leaves its other keys alone. */
export function withChanges(base: Changes, changes: Changes): Changes {
  const merged = new Map(Object.entries(base));
  for (const [name, value] of Object.entries(changes)) {
    const [, key = name, inner] = /^(recall)\.(.+)$/.exec(name) ?? [];
    const next = inner ? { [inner]: value } : value;
    const last = merged.get(key);
    merged.set(key, key === 'recall' && isObject(next) && isObject(last) ? { ...last, ...next } : next);
  }
  return Object.fromEntries(merged);
}

/** A stored or managed value that is not valid is left out, so that its default applies. */
export function validPart(stored: unknown): Changes {
  const entries = isObject(stored) ? Object.entries(stored) : [];
  return Object.fromEntries(entries.filter(([key, value]) => settingsSchema.safeParse({ [key]: value }).success));
}

export function settingsFrom(changes: Changes, where: string): Settings {
  return checked(changes, settingsSchema, where);
}

export function parseJson<T>(text: string, schema: z.ZodType<T>, where: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${where} is not valid JSON (${(error as Error).message}). Correct it and try again.`);
  }
  return checked(value, schema, where);
}

function checked<T>(value: unknown, schema: z.ZodType<T>, where: string): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    [z.core.toDotPath(path), message].filter(Boolean).join(': '),
  );
  throw new Error(`${where}: ${faults.join('; ')}. Correct it and try again.`);
}

export function isObject(value: unknown): value is Changes {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
