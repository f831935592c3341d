import { type Agent, callOf } from '../agent';

/** pi runs extensions and not commands. Ours, in `pi-extension.ts`, sends these events and acts on the decision itself. */
export const pi: Agent = {
  name: 'pi',
  callIn: (event) =>
    event.hook_event_name === 'tool_call'
      ? callOf(event, 'before')
      : {
          ...callOf(event, 'after'),
          result: { content: event.content, structuredContent: event.structuredContent },
          hasFailed: event.isError === true,
          canReplace: true,
        },
  answer: (decision) => decision,
  caution:
    "It loads a project's extensions only once you trust the project, and with -p only given --approve. --user needs neither.",
};
