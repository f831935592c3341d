import { addressOf } from '../../canary/providers';
import { isLoopback } from '../../canary/transport';
import { BUILT_IN_FILES } from '../../rules/built-in';
import { RuleError } from '../../rules/cursor';
import { loadRules, warningsIn } from '../../rules/load';
import { parseConfig, validPart } from '../../schema/config';
import type { UiReplies } from '../../schema/protocol';
import type { Finding } from '../../schema/report';
import type { RuleFile, Settings } from '../../schema/settings';
import type { OptionsView, Protection, RuleFault } from '../../schema/views';
import { dismissalKey } from '../../screen/dismissal';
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
  replaceConfig,
  writeOperatorRules,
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

export function saveRules(files: RuleFile[]): Promise<void> {
  loadRules(BUILT_IN_FILES, files);
  return writeOperatorRules(files);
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
  const alone = createCore({ settings: trial, ruleFiles: files.slice(-1) }, HOST);
  const { report } = await alone.examine([readText(text)], { withModels: false });
  return { rules: rules.length, warnings, report };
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

/** Checks all of it before anything is stored. */
export function importConfig(name: string, text: string): Promise<void> {
  const config = parseConfig(text, name);
  loadRules(BUILT_IN_FILES, config.rules);
  return replaceConfig(config);
}

export function dismiss(findings: readonly Finding[], tab: { url?: string; incognito: boolean }): Promise<void> {
  // The findings of one stretch share a caption, and are undone together.
  const [lead] = findings;
  const preview = (lead?.decoded ?? lead?.text ?? '').slice(0, DISMISSAL_PREVIEW).toWellFormed();
  const [words, site] = tab.incognito ? ['Dismissed in a private window', ''] : [preview, siteOf(tab.url)];
  return changeSettings(({ dismissed }) => {
    const keys = new Set(findings.map(dismissalKey));
    return {
      dismissed: [...dismissed.filter(({ key }) => !keys.has(key)), ...[...keys].map((key) => ({ key, words, site }))],
    };
  });
}

export function setSiteMode(host: string, siteMode: Protection['siteMode']): Promise<void> {
  return changeSettings((settings) => {
    const lists = { trusted_sites: 'trusted', paused_sites: 'paused' } as const;
    const changes = (['trusted_sites', 'paused_sites'] as const).flatMap((key) => {
      const others = settings[key].filter((site) => !covers(site, host));
      if (lists[key] === siteMode) return [[key, [...others, host]]];
      return others.length < settings[key].length ? [[key, others]] : [];
    });
    return Object.fromEntries(changes);
  });
}

function remoteHostsOf(settings: Settings): string[] {
  const addresses = [settings.enable_canary && settings.base_url, settings.enable_llm && addressOf(settings)];
  const remote = addresses.filter((address) => address !== false).filter((address) => !isLoopback(address));
  return [...new Set(remote.map((address) => new URL(address).host))];
}
