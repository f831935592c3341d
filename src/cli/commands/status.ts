import { createAnswerer } from '../../canary/answerer';
import { createCanary } from '../../canary/canary';
import { ModelFault } from '../../canary/fault';
import { locationInOllama } from '../../canary/language-model';
import { endpointOf } from '../../canary/providers';
import { selfTest } from '../../canary/self-test';
import type { Settings } from '../../schema/settings';
import { checkModelFiles } from '../../screener/model-files';
import { apiKeyFor, installedScreener } from '../../screener/node';
import { nativeRuntime } from '../../screener/node-models';
import { counted } from '../../text/labels';
import { type ConfigFlags, readConfiguration, untrustedNote } from '../configuration';
import { installedHooks } from '../hook/install';
import { EXIT_CODES, print, printable, showProgress } from '../output';
import { repositoryOf } from '../project-file';

/** Exits as for DEGRADED when a model that is switched on would fail. */
export async function statusCommand(flags: ConfigFlags & { selfTest?: boolean }): Promise<number> {
  const configuration = await readConfiguration(flags);
  const { settings, path, projectFile } = configuration;
  const { rules, embedder } = installedScreener(configuration).tiers;
  let exitCode = EXIT_CODES.PASS;
  const say = (name: string, text: string): void => print(printable(`${name.padEnd(16)}${text}`));
  const attempt = (check: Promise<string>): Promise<string> =>
    check.catch((error: unknown) => {
      if (!(error instanceof ModelFault)) throw error;
      exitCode = EXIT_CODES.DEGRADED;
      return `not answering. ${error.message}`;
    });

  await checkModelFiles();
  const active = rules.filter(({ name }) => !settings.disabled_rules.includes(name));
  say('Settings', path ?? 'the defaults');
  if (projectFile) say('Project file', untrustedNote(configuration) ?? `${projectFile.path}, trusted`);
  const hooks = [...new Set(['.', repositoryOf(process.cwd()) ?? '.'].flatMap(installedHooks))];
  for (const line of hooks.length > 0 ? hooks : ['not installed for this folder or this user']) say('Hook', line);
  say('Ask first', settings.ask_first && settings.gate_tools ? 'on' : 'off');
  say('Rules', settings.enable_keywords ? counted(active.length, 'rule') : 'off');
  say('Detector', settings.enable_detector ? 'on' : 'off');
  say(
    'Semantic rules',
    !settings.enable_semantics ? 'off' : embedder ? 'on' : 'off: this build has no embedding model',
  );
  say('Runtime', nativeRuntime() ? 'native' : 'WASM. Install onnxruntime-node beside Page Canary to screen faster.');
  say('LLM questions', settings.enable_llm ? await attempt(llmState(settings)) : 'off');
  say(
    'Canary',
    settings.enable_canary
      ? `${settings.model} at ${settings.base_url}: ${await attempt(canaryState(settings))}`
      : 'off',
  );
  if (!flags.selfTest || !settings.enable_canary || exitCode !== EXIT_CODES.PASS) return exitCode;

  const steps = await selfTest(settings, undefined, showProgress);
  for (const { name, outcome, detail } of steps) say(name, `${outcome}. ${detail}`);
  return steps.some(({ outcome }) => outcome === 'failed') ? EXIT_CODES.DEGRADED : exitCode;
}

async function canaryState(settings: Settings): Promise<string> {
  const { isRemote } = await locationInOllama(settings);
  await createCanary(settings).check();
  return `answering, ${whereabouts(isRemote)}`;
}

async function llmState(settings: Settings): Promise<string> {
  const key = apiKeyFor(settings);
  const { provider, base_url, model } = endpointOf(settings, key);
  const state =
    provider === 'ollama'
      ? await canaryState({ ...settings, base_url, model })
      : whereabouts((await createAnswerer(settings, key).locate({ requested: true })).isRemote);
  return `${model} at ${base_url}: ${state}`;
}

function whereabouts(isRemote: boolean): string {
  return isRemote ? 'remote, so text leaves this machine' : 'on this machine';
}
