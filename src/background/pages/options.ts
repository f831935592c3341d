import { hasCloudName } from '../../canary/ollama';
import { addressOf } from '../../canary/providers';
import { isLoopback } from '../../canary/transport';
import { BUILT_IN_FILES } from '../../rules/built-in';
import { RuleError } from '../../rules/cursor';
import { loadRules, warningsIn } from '../../rules/load';
import { namesake, renamedBeside } from '../../rules/merge';
import { isAlarm } from '../../schema/alarm';
import { parseConfig, settingsFrom, validPart, withListsJoined } from '../../schema/config';
import type { FromUi, UiReplies } from '../../schema/protocol';
import type { Report } from '../../schema/report';
import type { RuleFile, Settings } from '../../schema/settings';
import type { OptionsView, Protection, RuleFault } from '../../schema/views';
import { createCore } from '../../screener/screener';
import { readText } from '../../sources/text';
import { covers, siteOf } from '../../text/sites';
import { currentSettings, HOST } from '../screener';
import { readPolicy } from '../storage/policy';
import {
  changeSettings,
  FORMAT_VERSION,
  readChanges,
  readKey,
  readOperatorRules,
  readSettings,
  write,
} from '../storage/storage';

const DISMISSAL_PREVIEW = 160;

export async function optionsView(): Promise<OptionsView> {
  const policy = await readPolicy();
  const [settings, stored] = await Promise.all([readSettings(), readChanges()]);
  const valid = validPart(stored);
  const rules = await readOperatorRules().catch(() => []);
  return {
    settings,
    managed: Object.entries(policy).flatMap(([key, value]) =>
      key === 'recall' ? Object.keys(value as object).map((inner) => `recall.${inner}`) : key,
    ),
    invalid: Object.keys(stored).filter((key) => !(key in valid)),
    rules,
    ruleWarnings: rules.flatMap(warningsOf),
    builtInRules: loadRules(BUILT_IN_FILES).map(({ name, description, category }) => ({ name, description, category })),
    hasKey: Boolean(await readKey(settings)),
    remoteHosts: remoteHostsOf(settings),
  };
}

/** `replaces` are the files as the page last saw them. One that has changed since is not overwritten. */
export function saveRules(files: RuleFile[], replaces: RuleFile[]): Promise<void> {
  return write(async () => {
    const stored = await readOperatorRules().catch(() => []);
    const others = stored.filter(({ name, source }) => namesake(replaces, name)?.source !== source);
    const conflict = [...files, ...replaces].find(({ name }) => namesake(others, name));
    if (conflict)
      throw new Error(`${conflict.name} was changed elsewhere meanwhile. Nothing was saved. Look at it again.`);
    const rules = [...others, ...files];
    loadRules(BUILT_IN_FILES, rules);
    return { rules };
  });
}

/** Checks files that are not yet saved, and screens a text with the last of them alone. */
export async function tryRules(files: RuleFile[], text: string): Promise<UiReplies['tryRules']> {
  try {
    loadRules(BUILT_IN_FILES, files);
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    return { rules: 0, warnings: [], fault: faultOf(error) };
  }
  const rules = loadRules([], files.slice(-1));
  const warnings = files.slice(-1).flatMap(warningsOf);
  if (text.trim() === '') return { rules: rules.length, warnings };
  const settings = await currentSettings();
  // Typing must not call a language model.
  const trial = {
    ...settings,
    enable_detector: false,
    enable_canary: false,
    enable_keywords: true,
    min_severity: 'low' as const,
    dismissed: [],
    disabled_rules: loadRules(BUILT_IN_FILES).map(({ name }) => name),
  };
  const reportAt = async (risk_threshold: number): Promise<Report> => {
    const alone = createCore({ settings: { ...trial, risk_threshold }, ruleFiles: files.slice(-1) }, HOST);
    return (await alone.examine([readText(text)], { withModels: false })).report;
  };
  const report = await reportAt(settings.risk_threshold);
  // At the lowest threshold, a match that is too weak to alarm is a finding too.
  const { findings: matches } = isAlarm(report.verdict) ? report : await reportAt(1);
  return { rules: rules.length, warnings, report, matches };
}

function warningsOf(file: RuleFile): RuleFault[] {
  try {
    return warningsIn([file]).map(faultOf);
  } catch (error) {
    return error instanceof RuleError ? [faultOf(error)] : [];
  }
}

function faultOf({ file, line, column, message }: RuleError): RuleFault {
  return { file, line, column, message };
}

export async function exportConfig(): Promise<string> {
  const config = { version: FORMAT_VERSION, ...validPart(await readChanges()), rules: await readOperatorRules() };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** Checks all of it before anything is stored. A merge adds to what is stored at that moment, and takes nothing away. */
export function importConfig(name: string, text: string, merge = false): Promise<void> {
  return write(async () => {
    const theirs = parseConfig(text, name);
    const [stored, mine] = merge ? [await readChanges(), await readOperatorRules()] : [{}, []];
    // A rule that they switched off is theirs, though one of mine has its name.
    const { files, nameOf } = renamedBeside(mine, theirs.rules);
    const { disabled_rules: off } = theirs.changes;
    if (Array.isArray(off)) theirs.changes.disabled_rules = off.map(nameOf);
    const settings = withListsJoined(stored, theirs.changes);
    const rules = [...mine, ...files];
    settingsFrom(Object.fromEntries(Object.keys(theirs.changes).map((key) => [key, settings[key]])), name);
    loadRules(BUILT_IN_FILES, rules);
    return { settings, rules };
  });
}

export function dismiss(
  { words: all, fingerprints, site: given }: FromUi & { type: 'dismiss' },
  tab?: chrome.tabs.Tab,
): Promise<void> {
  // The sentences of one stretch share a caption, and are undone together.
  const preview = all.slice(0, DISMISSAL_PREVIEW).toWellFormed();
  const [words, site] = tab?.incognito ? ['Dismissed in a private window', ''] : [preview, given ?? siteOf(tab?.url)];
  return changeSettings(({ dismissed }) => {
    const keys = new Set(fingerprints);
    return {
      dismissed: [...dismissed.filter(({ key }) => !keys.has(key)), ...[...keys].map((key) => ({ key, words, site }))],
    };
  });
}

/** A choice for one host leaves the site around it as it is. A pause outranks trust. */
export function setSiteMode(host: string, siteMode: Protection['siteMode']): Promise<void> {
  return changeSettings(({ trusted_sites, paused_sites }) => {
    const isWider = (site: string): boolean => site !== host && covers(site, host);
    const inTheWay = { paused: [], trusted: paused_sites, usual: [...paused_sites, ...trusted_sites] }[siteMode].find(
      isWider,
    );
    if (inTheWay)
      throw new Error(`Your choice for all of ${inTheWay} covers this site. Change that one in the options.`);
    const changes = Object.entries({ trusted: trusted_sites, paused: paused_sites }).flatMap(([mode, sites]) => {
      const others = sites.filter((site) => site !== host);
      const next = mode === siteMode && !others.some(isWider) ? [...others, host] : others;
      return next.length === sites.length ? [] : [[`${mode}_sites`, next]];
    });
    return Object.fromEntries(changes);
  });
}

export function remoteHostsOf(settings: Settings): string[] {
  const addresses = [settings.enable_canary && settings.base_url, settings.enable_llm && addressOf(settings)];
  const remote = addresses.filter((address) => address !== false).filter((address) => !isLoopback(address));
  const models = [
    ...(settings.enable_canary ? [settings.model] : []),
    ...(settings.enable_llm && settings.llm_provider === 'ollama' ? [settings.llm_model || settings.model] : []),
  ];
  // A copy of a cloud model can have any name.
  const cloud = `Ollama's cloud${models.some(hasCloudName) ? '' : ', if the model is one of its cloud models'}`;
  const hosts = new Set(remote.map((address) => new URL(address).host));
  return [...hosts, ...(settings.allow_cloud_model && models.length > 0 ? [cloud] : [])];
}
