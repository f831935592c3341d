import { addressOf } from '../canary/providers';
import { isLoopback } from '../canary/transport';
import { BUILT_IN_FILES } from '../rules/built-in';
import { RuleError } from '../rules/cursor';
import { loadRules } from '../rules/load';
import { parseConfig, validPart } from '../schema/config';
import type { Finding } from '../schema/report';
import type { RuleFile, Settings } from '../schema/settings';
import type { OptionsView, Protection, UiReplies } from '../schema/views';
import { screen } from '../screen/screen';
import { dismissalKey } from '../text/hash';
import { textPassages } from '../text/passages';
import { covers } from '../text/sites';
import { configuration } from './engine';
import {
  changeSettings,
  FORMAT_VERSION,
  readChanges,
  readKey,
  readOperatorRules,
  readPolicy,
  readSettings,
  replaceConfig,
  writeOperatorRules,
} from './storage';
import { siteOf } from './tab-store';

const DISMISSAL_PREVIEW = 160;

export async function optionsView(): Promise<OptionsView> {
  const [settings, stored, policy] = await Promise.all([readSettings(), readChanges(), readPolicy()]);
  const valid = validPart(stored);
  return {
    settings,
    managed: Object.entries(policy).flatMap(([key, value]) =>
      key === 'recall' ? Object.keys(value as object).map((inner) => `recall.${inner}`) : key,
    ),
    invalid: Object.keys(stored).filter((key) => !(key in valid)),
    rules: await readOperatorRules().catch(() => []),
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
    return { rules: 0, fault: { file: error.file, line: error.line, column: error.column, message: error.message } };
  }
  const rules = loadRules([], files.slice(-1));
  if (text.trim() === '') return { rules: rules.length };
  const { settings, tiers } = await configuration();
  // Typing must not call a language model.
  const trial = {
    ...settings,
    enable_detector: false,
    enable_canary: false,
    enable_keywords: true,
    min_severity: 'low' as const,
    dismissed: [],
    disabled_rules: [],
  };
  const report = await screen(
    textPassages(text),
    { ...tiers, rules, judge: undefined },
    { settings: trial, requested: true },
  );
  return { rules: rules.length, report };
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
  const [words, site] = tab.incognito ? ['Dismissed in a private window', ''] : [preview, siteOf(tab)];
  return changeSettings(({ dismissed }) => {
    const keys = new Set(findings.map(dismissalKey));
    return {
      dismissed: [...dismissed.filter(({ key }) => !keys.has(key)), ...[...keys].map((key) => ({ key, words, site }))],
    };
  });
}

export function treatSite(host: string, treatment: Protection['treatment']): Promise<void> {
  return changeSettings((settings) => {
    const lists = { trusted_sites: 'trusted', paused_sites: 'paused' } as const;
    const changes = (['trusted_sites', 'paused_sites'] as const).flatMap((key) => {
      const others = settings[key].filter((site) => !covers(site, host));
      if (lists[key] === treatment) return [[key, [...others, host]]];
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
