import type { Agent } from '../agent';
import { claude } from './claude';
import { GITHUB_SETTINGS } from './copilot';

/** It speaks as Claude Code does, but gives the model the original result whatever a hook answers. */
export const vscode: Agent = {
  name: 'VS Code',
  callIn(event) {
    const call = claude.callIn(event);
    const lacksText = /^(?:read_file|fetch_webpage)$/.test(event.tool_name) && !String(call?.result ?? '').trim();
    return call && { ...call, canReplace: false, lacksText };
  },
  answer: claude.answer,
  settings: GITHUB_SETTINGS,
};
