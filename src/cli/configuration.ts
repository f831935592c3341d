import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TIERS } from '../schema/alarm';
import { type Changes, parseConfig, settingsFrom, validPart, withChanges } from '../schema/config';
import { DEFAULT_SETTINGS, type RuleFile, type Settings } from '../schema/settings';
import { refuseMisread } from '../text/files';
import { readRuleFiles, readText } from './input';

/** The options that every screening command takes. */
export interface ConfigFlags extends Partial<Record<(typeof TIERS)[number], boolean>> {
  config?: string;
  set?: string[];
  rules?: string[];
  minSeverity?: string;
}

export interface Configuration {
  settings: Settings;
  ruleFiles: RuleFile[];
  /** The file that was read, if any. */
  path?: string;
}

/** Flags outrank the file, which outranks `defaults`. A named file takes the place of the one in the home folder. */
export async function readConfiguration(flags: ConfigFlags, defaults: Changes = {}): Promise<Configuration> {
  const path = pathOf(flags);
  const file = path ? parseConfig(refuseMisread(await readText(path), path), path) : { changes: {}, rules: [] };
  const settings = settingsFrom([file.changes, changesIn(flags)].reduce(withChanges, defaults), 'The command line');
  const ruleFiles = [...file.rules, ...(await Promise.all((flags.rules ?? []).map(readRuleFiles))).flat()];
  return { settings, ruleFiles, path };
}

/** What still holds of a configuration that has a fault: one typo must not turn a hook that only warns into one that gates. */
export async function salvageSettings(flags: ConfigFlags, defaults: Changes): Promise<Settings> {
  const layers = await Promise.allSettled([
    readText(pathOf(flags) ?? '').then((text): unknown => JSON.parse(text)),
    Promise.resolve(flags).then(changesIn),
  ]);
  const valid = layers.map((layer) => (layer.status === 'fulfilled' ? validPart(layer.value) : {}));
  return settingsFrom(valid.reduce(withChanges, defaults), 'The command line');
}

function pathOf({ config }: ConfigFlags): string | undefined {
  const usual = join(homedir(), '.config/page-canary/config.json');
  return config ?? (existsSync(usual) ? usual : undefined);
}

function changesIn(flags: ConfigFlags): Changes {
  const switches = TIERS.map((tier) => [`enable_${tier}`, flags[tier]]);
  const given = [...(flags.set ?? []).map(parseAssignment), ...switches, ['min_severity', flags.minSeverity]];
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}

/** The value is read as the kind that the setting holds, so that `model=3` stays a name. */
function parseAssignment(assignment: string): [string, unknown] {
  const [, name, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || text === undefined)
    throw new Error(`--set ${assignment} has no value. Write it as KEY=VALUE.`);
  const key = name.trim().toLowerCase();
  const value = text.trim();
  const usual = key
    .split('.')
    .reduce<unknown>((outer, part) => (outer as Changes | undefined)?.[part], DEFAULT_SETTINGS);
  if (Array.isArray(usual)) return [key, value.split(/,(?![^{]*})/).filter((entry) => entry.trim() !== '')];
  if (typeof usual === 'boolean' && /^(?:true|false)$/i.test(value)) return [key, /^t/i.test(value)];
  return [key, typeof usual === 'number' && value !== '' ? Number(value) : value];
}
