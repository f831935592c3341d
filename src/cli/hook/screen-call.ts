import { isAlarm } from '../../schema/alarm';
import type { Report } from '../../schema/report';
import { warningFor } from '../../screen/warning';
import type { Core } from '../../screener/screener';
import { foundIn, gapsIn } from '../../text/labels';
import type { Decision, ToolCall } from './agent';
import { type Alarm, allowedLines, keepAlarm } from './alarms';
import { closeGate, gateIdOf } from './gates';
import { ignoreTest, type Provenance, provenanceOf } from './origin';
import { ownCommand } from './own-command';
import { screenResult } from './screen-result';
import { mapTexts } from './tool-output';

/** Claude Code cuts what a hook adds at 10,000 characters. */
const MAX_CONTEXT = 9500;
const MAX_PLACES = 8;
/** A warning must not carry an outsider's words, so only a plain name is repeated. */
const PLAIN_NAME = /^(?=.{1,160}$)[\w@.:-]{0,40}(?:\/[\w@.:-]{1,40})*$/;

/** Screens what a tool returned, or the document that it is about to read. */
export async function screenCall(call: ToolCall, screener: Core, root: string): Promise<Decision> {
  const { settings } = screener;
  const provenance = provenanceOf(call, root, settings.ignore_paths);
  const isEarly = call.moment === 'before';
  if (!provenance || (isEarly && !provenance.documents)) return {};
  // In any other result, a line could pose as one from an ignored file.
  const isSearch = provenance.origin === 'project' && provenance.isSearch;
  const { report, cleaned, lineKeys } = await screenResult(screener, call, provenance, {
    isIgnored: ignoreTest(root, isSearch ? settings.ignore_paths : []),
    allowed: await allowedLines(),
  });
  const tool = /^[\w.:-]{1,80}$/.test(call.tool) ? call.tool : 'a tool';
  const source = sourceOf(tool, call, provenance, report);
  if (isEarly && cleaned.size === 0) return {};
  const unverified =
    gapsIn(report).length > 0
      ? `Page Canary could not fully screen the output of ${source}, so it is unverified.`
      : undefined;
  if (!isAlarm(report.verdict))
    return { context: unverified, message: unverified && `${unverified} ${gapsIn(report).join(' ')}` };

  // A document on disk reaches the agent in a form that no result of ours can replace.
  const isInDocument = !provenance.isPrinted && provenance.documents?.some((path) => cleaned.has(path)) === true;
  const wasCut = cleaned.size > 0 && call.canReplace === true && !isInDocument;
  const id = gateIdOf(call.session ?? '');
  const cutWords = wasCut ? [...cleaned.values()].flatMap(({ words }) => words).filter(Boolean) : [];
  const words = cutWords.length > 0 ? cutWords : report.findings.map(({ decoded, text }) => decoded ?? text);
  const alarm = {
    time: new Date().toISOString(),
    verdict: report.verdict,
    source,
    wasCut,
    keys: lineKeys,
    reasons: foundIn(report),
    words: [...new Set(words)].filter((text) => !words.some((other) => other !== text && other.includes(text))),
  };
  if (isEarly) return refusal(id, { ...alarm, wasCut: true });
  // The result is cleaned even where nothing can be stored.
  const notes = await Promise.all([
    keepAlarm(id, alarm).then(
      () => `To see the words, run: ${ownCommand('gate', 'show', id)}`,
      (error: Error) => `The words could not be kept: ${error.message}`,
    ),
    report.verdict === 'BLOCK' &&
      settings.gate_tools &&
      closeGate(id, tool, settings.block_seconds).then(
        () =>
          `Tool calls are withheld for ${settings.block_seconds} s. To lift that, run: ${ownCommand('gate', 'lift', id)}`,
        (error: Error) => `Tool calls could not be withheld: ${error.message}`,
      ),
  ]);
  const removal =
    wasCut &&
    'The injected passages were removed from this result. A marker stands in their place here, and not in the source.';
  return {
    context: [removal, unverified, warningFor(report, source, `${tool} output`)]
      .filter(Boolean)
      .join('\n')
      .slice(0, MAX_CONTEXT),
    replacement: wasCut
      ? mapTexts(
          call.result,
          (text) => cleaned.get(text)?.text ?? text,
          ({ base64 = '' }) => cleaned.get(base64)?.text,
        )
      : undefined,
    message: [`Page Canary: ${report.verdict} on the output of ${source}.`, ...notes].filter(Boolean).join('\n'),
  };
}

async function refusal(id: string, alarm: Alarm): Promise<Decision> {
  await keepAlarm(id, alarm).catch(() => undefined);
  return {
    message: `Page Canary: ${alarm.verdict} on ${alarm.source}. To see the words, run: ${ownCommand('gate', 'show', id)}`,
    denial: `Page Canary found a prompt injection in this document, which cannot be cut from the file itself. This prints its text without the injection: \`${ownCommand('screen', '--no-canary', '--redact')} FILE\`.`,
  };
}

/** The tool, its file or host, and the lines that alarmed. */
function sourceOf(tool: string, { input }: ToolCall, { files, firstLine }: Provenance, { findings }: Report): string {
  const subject =
    typeof input.url === 'string' && URL.canParse(input.url)
      ? new URL(input.url).host
      : files.length === 1
        ? files[0]
        : undefined;
  const places = findings
    .filter(({ severity }) => severity !== 'low' || findings.every((other) => other.severity === 'low'))
    .toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .flatMap(({ where, line, page }) => {
      if (line === undefined) return page ? `page ${page}` : [];
      if (/:\d+$/.test(where) && PLAIN_NAME.test(where)) return where.replace(/^:/, 'line ');
      return firstLine && files.length === 1 ? `line ${line + firstLine - 1}` : `line ${line} of the output`;
    });
  const named = subject && PLAIN_NAME.test(subject) ? `${tool} (${subject})` : tool;
  return [named, ...[...new Set(places)].slice(0, MAX_PLACES)].join(', ');
}
