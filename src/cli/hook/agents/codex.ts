import { type Agent, TIMEOUT_SECONDS } from '../agent';
import { asOneText } from '../tool-output';
import { claude } from './claude';

/** A field that Codex does not know fails the hook, as a question does. A result can be replaced only by a refusal's text. */
export const codex: Agent = {
  name: 'Codex',
  callIn: claude.callIn,
  answer: ({ question, ...decision }, event) =>
    decision.replacement === undefined
      ? claude.answer(decision, event)
      : { systemMessage: decision.message, decision: 'block', reason: asOneText(decision) },
  caution: 'Trust it there once, with /hooks.',
  settings: {
    file: '.codex/hooks.json',
    events: ['PreToolUse', 'PostToolUse'],
    entryFor: (command) => ({ hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] }),
  },
};
