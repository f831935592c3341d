import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Changes, parseConfig, settingsFrom, withChanges } from '../schema/config';
import { DEFAULT_SETTINGS, type RuleFile, type Settings } from '../schema/settings';
import { refuseMisread } from '../text/files';
import { readRuleFiles, readText } from './input';

/** The options that every screening command takes. */
export interface ConfigFlags {
  config?: string;
  set?: string[];
  rules?: string[];
  minSeverity?: string;
  keywords?: boolean;
  detector?: boolean;
  semantics?: boolean;
  llm?: boolean;
  canary?: boolean;
}

export interface Configuration {
  settings: Settings;
  ruleFiles: RuleFile[];
  /** The file that was read, if any. */
  path?: string;
}

/** Flags outrank the file, which outranks `defaults`. A named file takes the place of the one in the home folder. */
export async function readConfiguration(flags: ConfigFlags, defaults: Changes = {}): Promise<Configuration> {
  const usual = join(homedir(), '.config/page-canary/config.json');
  const path = flags.config ?? (existsSync(usual) ? usual : undefined);
  const file = path ? parseConfig(refuseMisread(await readText(path), path), path) : { changes: {}, rules: [] };
  const switches = (['keywords', 'detector', 'semantics', 'llm', 'canary'] as const).map((tier) => [
    `enable_${tier}`,
    flags[tier],
  ]);
  const given = [...(flags.set ?? []).map(parseAssignment), ...switches, ['min_severity', flags.minSeverity]];
  const fromFlags = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  const settings = settingsFrom([file.changes, fromFlags].reduce(withChanges, defaults), 'The command line');
  const ruleFiles = [...file.rules, ...(await Promise.all((flags.rules ?? []).map(readRuleFiles))).flat()];
  return { settings, ruleFiles, path };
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
