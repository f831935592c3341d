import { isAlarm } from '../../schema/alarm';
import type { Gap } from '../../schema/gaps';
import { toReport } from '../../screen/report';
import { warningFor } from '../../screen/warning';
import { installedScreener } from '../../screener/node';
import type { Core } from '../../screener/screener';
import { readString } from '../../sources/read';
import type { Written } from '../../sources/written';
import { gapsIn } from '../../text/labels';
import type { Configuration } from '../configuration';
import type { HookAnswer, HookEvent } from './event';
import { closeGate, gateIdOf, liftCommand } from './gates';
import { isExempt, mapTexts, sourceOf, toolOf, withoutIgnoredLines } from './tool-output';

const MIN_CHARACTERS = 10;
/** Claude Code cuts what a hook adds at 10,000 characters. */
const MAX_CONTEXT = 9500;
/** Claude Code ends a hook that takes too long, and the built-in tiers' verdict must not be lost with it. */
const MODEL_TIME_MS = 45_000;

/** Screens what a tool returned. The agent goes on either way, with a warning where one is due. */
export async function afterTool(event: HookEvent, configuration: Configuration): Promise<HookAnswer> {
  const { settings } = configuration;
  const { hook_event_name: hookEventName, tool_name, tool_response, session_id } = event;
  if (isExempt(event, settings.ignore_paths)) return {};
  const texts = new Set<string>();
  const gaps: Gap[] = [];
  const keep = (text: string): string => {
    if (text.length >= MIN_CHARACTERS) texts.add(text);
    return text;
  };
  mapTexts([tool_response, event.error], keep, () => gaps.push({ code: 'not-text' }));
  if (texts.size + gaps.length === 0) return {};

  const notes: string[] = [];
  const screener = screenerFor(configuration, notes);
  const written = [...texts].map((text) => withoutIgnored(readString(text), event, settings.ignore_paths));
  const examined = await screener.examine(written, { requested: false, stop: AbortSignal.timeout(MODEL_TIME_MS) });
  const report = toReport({ ...examined.report, gaps: [...examined.report.gaps, ...gaps] }, settings);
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
      const cleaned = new Map((await examined.redact()).map(({ text }, index) => [written[index]?.text, text]));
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

function screenerFor(configuration: Configuration, notes: string[]): Core {
  try {
    return installedScreener(configuration);
  } catch (error) {
    notes.push(`Page Canary ran without your own rules. ${(error as Error).message}`);
    return installedScreener({ ...configuration, ruleFiles: [] });
  }
}

function withoutIgnored(written: Written, event: HookEvent, patterns: string[]): Written {
  const passages = written.source.passages.map((passage) => ({
    ...passage,
    text: withoutIgnoredLines(passage.text, event, patterns),
  }));
  return { ...written, source: { ...written.source, passages } };
}
