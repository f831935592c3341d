import type { Agent } from '../agent';
import { claude } from './claude';
import { GITHUB_SETTINGS } from './copilot';

/** It speaks as Claude Code does, but gives the model the original result whatever a hook answers. */
export const vscode: Agent = {
  name: 'VS Code',
  callIn(event) {
    const call = claude.callIn(event);
    return call && { ...call, canReplace: false };
  },
  answer: claude.answer,
  settings: GITHUB_SETTINGS,
};
