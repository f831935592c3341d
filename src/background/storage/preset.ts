import { lazily } from '../../models/lazily';
import { isAgentBuild, PRESET_FILE } from '../../schema/agent-scripts';
import { type Config, parseConfig } from '../../schema/config';

/** What a copy that was made for an agent starts with, since nobody is there to set up a new profile. */
export const readPreset = lazily(async (): Promise<Config> => {
  if (!isAgentBuild(chrome.runtime.getManifest())) return { changes: {}, rules: [] };
  return parseConfig(await (await fetch(`/${PRESET_FILE}`)).text(), PRESET_FILE);
});
