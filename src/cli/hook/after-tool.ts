import type { Passage } from '../../schema/passage';
import type { Report } from '../../schema/report';
import { removeInjections } from '../../screen/remove';
import { isAlarm, toReport } from '../../screen/report';
import { screen } from '../../screen/screen';
import { warningFor } from '../../screen/warning';
import { gapsIn } from '../../text/labels';
import { textPassages } from '../../text/passages';
import type { Configuration } from '../configuration';
import { tiersFrom } from '../tiers';
import type { HookAnswer, HookEvent } from './event';
import { closeGate, gateIdOf, liftCommand } from './gates';
import { isExempt, mapTexts, sourceOf, toolOf, withoutIgnoredLines } from './tool-output';

type Screener = (passages: Passage[]) => Promise<Report>;

const REMOVED = '[Page Canary removed a passage here.]';
const MIN_CHARACTERS = 10;
/** Claude Code cuts what a hook adds at 10,000 characters. */
const MAX_CONTEXT = 9500;
const MAX_ROUNDS = 5;
/** Claude Code ends a hook that takes too long, and the built-in tiers' verdict must not be lost with it. */
const MODEL_TIME_MS = 45_000;

/** Screens what a tool returned. The agent goes on either way, with a warning where one is due. */
export async function afterTool(event: HookEvent, configuration: Configuration): Promise<HookAnswer> {
  const { settings } = configuration;
  const { hook_event_name: hookEventName, tool_name, tool_response, session_id } = event;
  if (isExempt(event, settings.ignore_paths)) return {};
  const texts = new Set<string>();
  const unread = new Set<string>();
  const keep = (text: string): string => {
    if (text.length >= MIN_CHARACTERS) texts.add(text);
    return text;
  };
  mapTexts([tool_response, event.error], keep, () =>
    unread.add('It holds a PDF or another file that is not plain text.'),
  );
  if (texts.size + unread.size === 0) return {};

  const notes: string[] = [];
  const tiers = await tiersFrom(configuration).catch((error: Error) => {
    notes.push(`Page Canary ran without your own rules. ${error.message}`);
    return tiersFrom({ ...configuration, ruleFiles: [] });
  });
  const stop = AbortSignal.timeout(MODEL_TIME_MS);
  const screenAll: Screener = (passages) =>
    screen(
      passages.map((passage) => ({
        ...passage,
        text: withoutIgnoredLines(passage.text, event, settings.ignore_paths),
      })),
      tiers,
      { settings, requested: false, stop },
    );
  const passages = [...texts].map((text, id): Passage => ({ id, text, channel: 'text', where: 'tool result' }));
  const screened = await screenAll(passages);
  const report = toReport({ ...screened, unread: [...screened.unread, ...unread] }, settings);
  const source = sourceOf(event);
  const context: string[] = [];
  const changed: Record<string, unknown> = {};

  if (report.verdict === 'DEGRADED') {
    context.push(`Page Canary could not fully screen the output of ${source}, so it is unverified.`);
    notes.push(`Page Canary: the output of ${source} is unverified. ${gapsIn(report).join(' ')}`);
  }
  if (isAlarm(report.verdict)) {
    context.push(warningFor(report, source, `${toolOf(tool_name)} output`));
    notes.push(`Page Canary: ${report.verdict} on the output of ${source}.`);
  }
  if (report.verdict === 'BLOCK' && settings.gate_tools) {
    if (hookEventName === 'PostToolUse') {
      const cleaned = await cleanTexts(passages, report, screenAll);
      changed.updatedToolOutput = mapTexts(tool_response, (text) => cleaned.get(text) ?? text);
      if (tool_name.startsWith('mcp_')) changed.updatedMCPToolOutput = changed.updatedToolOutput;
      context.unshift('The injected passages were removed from this result.');
    }
    // The result is cleaned even where no gate can be stored.
    const gating = closeGate(gateIdOf(session_id ?? ''), toolOf(tool_name), settings.block_seconds).then(
      (gate) => `Tool calls are withheld for ${settings.block_seconds} s. To lift that, run: ${liftCommand(gate)}`,
      (error: Error) => `Tool calls could not be withheld: ${error.message}`,
    );
    notes.push(await gating);
  }
  const additionalContext = context.join('\n').slice(0, MAX_CONTEXT);
  return {
    systemMessage: notes.join(' '),
    hookSpecificOutput: additionalContext ? { hookEventName, additionalContext, ...changed } : undefined,
  };
}

/** Each offending text with what takes its place. What remains is screened again, since a report lists only so many findings. */
async function cleanTexts(passages: Passage[], first: Report, screenAll: Screener): Promise<Map<string, string>> {
  const cleaned = new Map<string, string>();
  const untouched = (): Passage[] => passages.filter(({ text }) => !cleaned.has(text));
  let report = first;
  for (let round = 0; round < MAX_ROUNDS && isAlarm(report.verdict); round++) {
    for (const { id, text } of untouched()) {
      const findings = report.findings.filter(({ passage }) => passage === id);
      if (findings.length === 0) continue;
      const rest = await removeInjections(
        text,
        { ...report, findings },
        (left) => screenAll(textPassages(left)),
        REMOVED,
      );
      cleaned.set(text, isAlarm(rest.report.verdict) ? REMOVED : rest.text);
    }
    report = await screenAll(untouched());
  }
  if (report.verdict === 'BLOCK')
    for (const { text } of untouched()) if (text.includes(' ')) cleaned.set(text, REMOVED);
  return cleaned;
}
