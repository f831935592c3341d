/** What a person's browser injects once a page has loaded. */
export const READER_SCRIPT = 'reader.js';

/** The scripts that an agent's browser loads at the start of every frame. */
export const AGENT_SCRIPTS = [
  { file: 'prescreener.js', world: 'ISOLATED' },
  { file: READER_SCRIPT, world: 'ISOLATED' },
  { file: 'side-channels.js', world: 'MAIN' },
] as const;

/** Whether this is a copy made for an agent. Its manifest names those scripts, so they run from the very first page. */
export function isAgentBuild(manifest: { content_scripts?: { js?: string[] }[] }): boolean {
  return manifest.content_scripts?.some(({ js }) => js?.includes(AGENT_SCRIPTS[0].file)) ?? false;
}

/** The settings and rules that such a copy starts with, in the form of an export. */
export const PRESET_FILE = 'preset.json';
