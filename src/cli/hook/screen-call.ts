import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isAlarm } from '../../schema/alarm';
import type { Gap } from '../../schema/gaps';
import type { Report } from '../../schema/report';
import { warningFor } from '../../screen/warning';
import type { Core } from '../../screener/screener';
import { applyEdits } from '../../text/edits';
import { gapsIn } from '../../text/labels';
import { noteResult, plainName } from '../guard/after-result';
import type { Scope } from '../guard/before-call';
import { subjectOf } from '../guard/call';
import { editsFor, type Field, fieldsOf } from '../guard/fields';
import { type CallProvenance, provenanceOf } from '../guard/origin';
import { itemOf, type Screened, screenResult } from '../guard/screen-result';
import { readBytes } from '../input';
import { ownCommand } from '../own-command';
import type { Decision, ToolCall } from './agent';

/** Claude Code cuts what a hook adds at 10,000 characters. */
const MAX_CONTEXT = 9500;
const MAX_PLACES = 8;
/** A warning must not carry an outsider's words, so only a plain name is repeated. */
const PLAIN_NAME = /^(?=.{1,160}$)[\w@.:-]{0,40}(?:\/[\w@.:-]{1,40})*$/;

/** Screens what a tool returned, or the document that it is about to read. */
export async function screenCall(
  call: ToolCall,
  screener: Core,
  scope: Scope & { project: string },
): Promise<Decision> {
  const { settings } = screener;
  const root = scope.project;
  const provenance = provenanceOf(call, root, settings.ignore_paths);
  const isEarly = call.moment === 'before';
  if (!provenance || (isEarly && !provenance.documents)) return {};
  const json = JSON.stringify(call.result ?? null);
  const fields = fieldsOf(json);
  // A document is read from disk, since the tool may have sent only pictures of its pages.
  const unseen = call.lacksText
    ? provenance.files.map((path) => resolve(root, path)).filter((path) => existsSync(path))
    : [];
  const onDisk = await Promise.all(
    (provenance.documents ?? unseen).map(async (key) => ({ key, file: await readBytes(key) })),
  );
  const items = [...fields.filter(({ blob }) => !blob || onDisk.length === 0).map(itemOf), ...onDisk];
  // Claude Code sends the pages of a long PDF to the model as pictures, apart from the result.
  const code = call.lacksText ? 'not-given' : json.includes('"type":"parts"') && 'not-text';
  const gaps: Gap[] = code && onDisk.length === 0 ? [{ code }] : [];
  if (items.length + gaps.length === 0) return {};
  const screened = await screenResult(screener, items, { route: 'hook', provenance, call, root, gaps });
  const { report, cleaned } = screened;
  if (isEarly && cleaned.size === 0) return {};

  // A document on disk reaches the agent in a form that no result of ours can replace.
  const isInDocument = !provenance.isPrinted && provenance.documents?.some((path) => cleaned.has(path)) === true;
  const wasCut = isEarly || (cleaned.size > 0 && call.canReplace === true && !isInDocument);
  const tool = plainName(call.tool);
  const source = sourceOf(tool, call, call.lacksText ? { ...provenance, firstLine: 1 } : provenance, report);
  const result = { tool, source, subject: subjectOf(call), screened, wasCut, wasRefused: isEarly };
  const notes = await noteResult(result, { ...scope, server: /^mcp__(.+?)__/.exec(call.tool)?.[1] }, settings);
  const unverified =
    gapsIn(report).length > 0 && `Page Canary could not fully screen the output of ${source}, so it is unverified.`;
  if (!isAlarm(report.verdict))
    return { context: unverified || undefined, message: [unverified || [], gapsIn(report), notes].flat().join(' ') };
  const message = [`Page Canary: ${report.verdict} on the output of ${source}.`, ...notes].join('\n');
  if (isEarly)
    return {
      message,
      denial: `Page Canary found a prompt injection in this document, which cannot be cut from the file itself. This prints its text without the injection: \`${ownCommand('screen', '--no-canary', '--redact')} FILE\`.`,
    };
  const removal =
    wasCut &&
    'The injected passages were removed from this result. A marker stands in their place here, and not in the source.';
  return {
    context: [removal, unverified, warningFor(report, source, `${tool} output`)]
      .filter(Boolean)
      .join('\n')
      .slice(0, MAX_CONTEXT),
    replacement: wasCut ? withCuts(json, fields, screened) : undefined,
    message,
  };
}

/** The shape stays, or Claude Code would ignore the replacement. */
function withCuts(json: string, fields: readonly Field[], { cleaned }: Screened): unknown {
  const edits = fields.flatMap((field) => {
    const change = cleaned.get(itemOf(field).key);
    return change ? editsFor(field, change.text, change.isExtracted, true) : [];
  });
  return JSON.parse(
    applyEdits(
      json,
      edits.sort((a, b) => a.start - b.start),
    ),
  );
}

/** The tool, its file or host, and the lines that alarmed. */
function sourceOf(
  tool: string,
  { input }: ToolCall,
  { files, firstLine }: CallProvenance,
  { findings }: Report,
): string {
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
