import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { TIERS } from '../schema/alarm';
import { type Changes, settingsFrom, validPart, withChanges, withListsJoined } from '../schema/config';
import { DEFAULT_SETTINGS, type RuleFile, type Settings } from '../schema/settings';
import { readExceptions } from './exceptions';
import { readRuleFiles, readText } from './input';
import { ownCommand } from './own-command';
import { type ProjectFile, readConfig, readProjectFile } from './project-file';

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
  /** The files that were found, if any. */
  path?: string;
  projectFile?: ProjectFile;
}

/**
 * Flags outrank the trusted project file of `folder`, which outranks the user's file and then `defaults`. A named file
 * takes the place of the one in the home folder.
 */
export async function readConfiguration(
  flags: ConfigFlags,
  defaults: Changes = {},
  folder = '.',
): Promise<Configuration> {
  const path = pathOf(flags);
  const [own, found, exceptions] = await Promise.all([
    path && readConfig(path),
    readProjectFile(folder),
    readExceptions(),
  ]);
  const projectFile = found?.path === resolve(path ?? '') ? undefined : found;
  const files = [own || [], projectFile?.config ?? []].flat();
  const fromFiles = files.map(({ changes }) => changes).reduce(withListsJoined, defaults);
  const settings = settingsFrom(withChanges(fromFiles, changesIn(flags)), 'The command line');
  settings.dismissed = [...settings.dismissed, ...exceptions];
  const named = await Promise.all((flags.rules ?? []).map(readRuleFiles));
  return { settings, ruleFiles: [...files.flatMap(({ rules }) => rules), ...named.flat()], path, projectFile };
}

/** For the operator, when a project file is passed over. */
export function untrustedNote({ projectFile }: Configuration): string | undefined {
  if (!projectFile || projectFile.config) return undefined;
  return `${projectFile.path} is not used, since you have not trusted what it holds now. Read it, then run: ${ownCommand('trust', dirname(projectFile.path))}`;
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

export function changesIn(flags: ConfigFlags): Changes {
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
