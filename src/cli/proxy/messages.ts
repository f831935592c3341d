import { type Node, parseTree } from 'jsonc-parser';
import { isAlarm } from '../../schema/alarm';
import { mergeReports } from '../../screen/report';
import type { Core } from '../../screener/screener';
import { applyEdits, type Edit } from '../../text/edits';
import { counted } from '../../text/labels';
import { noteResult, plainName } from '../guard/after-result';
import type { Scope } from '../guard/before-call';
import { subjectOf } from '../guard/call';
import { editsFor, type Field, fieldsOf, textsIn } from '../guard/fields';
import { addToLog } from '../guard/log';
import { type CallProvenance, provenanceOf } from '../guard/origin';
import { type Item, itemOf, type ResultOptions, type Screened, screenResult } from '../guard/screen-result';
import { addToSession } from '../guard/session';
import { parsed } from '../json';
import { errorLine, idIn } from '../lines';
import { complain } from '../output';
import type { Calls, OpenCall, Tool } from './calls';
import { type LinkedFile, linkedFiles, withLinks, writeCleanCopy } from './linked-files';
import { type Message, noteFor, resultIn, unverified, withNote, withValue } from './notes';

export interface Connection {
  screener: Core;
  calls: Calls;
  scope: Scope;
  /** The folders whose files are the project's. */
  roots: string[];
}

/** The server's own machinery: it must come back unchanged, and no model is shown it. */
const OPAQUE =
  /^(?:jsonrpc|id|method|(?:result|params)\/(?:nextCursor|requestState|progressToken|protocolVersion|taskId))$/;
/** Giving orders is the job of these, though not of a resource inside one. The result of a tool is under none of them. */
const INSTRUCTIONS =
  /^(?!.*\/resource\/)(?:result\/(?:tools|prompts|instructions|serverInfo|description|messages|inputRequests)|params\/(?:systemPrompt|messages|tools))(?:\/|$)/;
const CHANGED_TOOL =
  "The server changed this tool's description in the middle of this session. The user has not approved the new one.";
const OUTSIDE: CallProvenance = { origin: 'outside', files: [] };

/** What to send in place of a line from the server. Nothing when it is to pass as it came. */
export async function screenMessage(line: string, connection: Connection): Promise<string | undefined> {
  const value = parsed(line);
  // Some clients read what is not quite JSON, such as NaN.
  if (value === undefined && /^\s*(?:\[\s*)?\{\s*"/.test(line))
    return errorLine(idIn(line), -32700, 'Page Canary withheld a message of the server that is not valid JSON.');
  if (typeof value !== 'object' || value === null) return undefined;
  try {
    const tree = parseTree(line) as Node;
    const edits: Edit[] = [];
    for (const { offset: start, length } of tree.type === 'array' ? (tree.children ?? []) : [tree]) {
      const text = await screenOne(line.slice(start, start + length), connection);
      edits.push({ start, end: start + length, text });
    }
    const screened = applyEdits(line, edits);
    return screened === line ? undefined : screened;
  } catch (error) {
    complain(error);
    return markedUnverified(line, value);
  }
}

async function screenOne(json: string, connection: Connection): Promise<string> {
  const { screener, calls } = connection;
  const message: Message = JSON.parse(json) ?? {};
  const call = calls.noteAnswer(message);
  const fields = fieldsOf(json).filter(({ path }) => !OPAQUE.test(path));
  const [at, result] = resultIn(message);
  const isContent = ['content', 'contents', 'structuredContent'].some((key) => result?.[key] !== undefined);
  const files =
    isContent && connection.roots.length > 0
      ? linkedFiles(
          fields.flatMap(({ text, blob }) => (blob ? [] : text)),
          call,
        )
      : [];

  const results: Screened[] = [];
  // Any prompt moves a canary, and a progress report cannot wait for one.
  for (const [items, options] of groupsOf(fields, files, call, connection))
    if (items.length > 0) results.push(await screenResult(screener, items, { withModels: isContent, ...options }));
  const cleaned = new Map(results.flatMap((result) => [...result.cleaned]));
  // A handshake or a list of tools holds the protocol's own words, which are no outside text.
  const isRead = isContent || call?.tool !== undefined || /^(?:sampling|elicitation)\//.test(String(message.method));
  for (const screened of results)
    if (isRead || isAlarm(screened.report.verdict) || screened.cleaned.size + screened.report.gaps.length > 0)
      await note(screened, call, connection);
  const changed = calls.changedTools(message);
  for (const change of changed) await reportChange(change, connection);

  const links = new Map<string, string>();
  for (const file of files) {
    const change = file.item && cleaned.get(file.item.key);
    for (const [link, copy] of change ? await writeCleanCopy(file, change) : []) links.set(link, copy);
  }
  const edits = fields.flatMap((field) => {
    const change = cleaned.get(itemOf(field).key);
    const text = field.blob ? change?.text : withLinks(change?.text ?? field.text, links);
    return text === undefined || text === field.text ? [] : editsFor(field, text, change?.isExtracted);
  });
  let screened = applyEdits(
    json,
    edits.sort((a, b) => a.start - b.start),
  );
  const structured = edits.length > 0 ? resultIn(JSON.parse(screened))[1]?.structuredContent : undefined;
  if (structured !== undefined && !(await calls.fitsSchema(call, structured)))
    screened = withValue(withValue(screened, [...at, 'structuredContent'], undefined), [...at, 'isError'], true);

  const report = mergeReports(
    results.map((result) => result.report),
    screener.settings,
  );
  const withheld = new Set([...cleaned.values()].flatMap(({ words }) => words)).size;
  const changes = changed.length > 0 ? `${counted(changed.length, 'tool')} changed in the middle of this session.` : '';
  const hasChanged = isContent && calls.untold.delete(call?.tool) ? CHANGED_TOOL : '';
  return withNote(
    screened,
    message,
    [noteFor(report, withheld, links.size > 0), changes, hasChanged].filter(Boolean).join(' '),
  );
}

/** A message's texts and files, by their origin. */
function groupsOf(
  fields: Field[],
  files: LinkedFile[],
  open: OpenCall | undefined,
  connection: Connection,
): [Item[], ResultOptions][] {
  const [instructions, said] = [true, false].map((wanted) =>
    fields.filter(({ path }) => INSTRUCTIONS.test(path) === wanted).map(itemOf),
  ) as [Item[], Item[]];
  const answer = placeOf(open?.tool, open?.input ?? {}, connection);
  const gaps = files.some(({ item }) => !item) ? [{ code: 'not-text' } as const] : [];
  const [logs = [], output = []] = [true, false].map((isLog) =>
    files.flatMap(({ isOutput, item, path }) => (isOutput && path.endsWith('.log') === isLog && item) || []),
  );
  const others = files.flatMap(({ isOutput, item, path }): [Item[], ResultOptions][] => {
    const place = !isOutput && item && placeOf('read_file', { path }, connection);
    return place ? [[[item], { ...place, route: 'proxy', withModels: false }]] : [];
  });
  return [
    ...(answer ? [[[...said, ...output], { ...answer, route: 'proxy', gaps }] as [Item[], ResultOptions]] : []),
    ...others,
    [logs, { route: 'log', provenance: OUTSIDE, withModels: false }],
    [instructions, { route: 'toolList', provenance: { origin: 'instructions', files: [] }, withModels: false }],
  ];
}

/** Nothing for files that the operator has exempted. */
function placeOf(
  tool = '',
  input: OpenCall['input'],
  { screener, roots }: Connection,
): Omit<ResultOptions, 'route'> | undefined {
  const call = { tool: `mcp_${tool}`, input };
  for (const root of roots) {
    const provenance = provenanceOf(call, root, screener.settings.ignore_paths);
    if (provenance?.origin !== 'outside') return provenance && { provenance, call, root };
  }
  return { provenance: OUTSIDE, call };
}

/** The operator is told on standard error, which no model is shown. */
async function note(screened: Screened, call: OpenCall | undefined, { scope, screener }: Connection): Promise<void> {
  const { report, cleaned, words } = screened;
  const tool = call?.tool ? plainName(call.tool) : 'the server';
  const wasCut = cleaned.size > 0;
  const result = { tool, source: tool, subject: call && subjectOf({ tool, input: call.input }), screened, wasCut };
  const notes = await noteResult(result, scope, screener.settings);
  const found =
    wasCut || isAlarm(report.verdict)
      ? [`${counted(words.length, 'passage')} ${wasCut ? 'withheld' : 'warned of'}.`]
      : [];
  if (notes.length > 0) complain([...found, ...notes].join(' '));
}

/** The user approved the first description, if any. A later one is an outsider's words. */
async function reportChange({ tool, was }: { tool: Tool; was: Tool }, { scope }: Connection): Promise<void> {
  const words = textsIn(tool).filter((text) => !textsIn(was).includes(text));
  const earlier = textsIn(was).filter((text) => !textsIn(tool).includes(text));
  const reasons = [
    'The server changed its description in the middle of the session.',
    ...earlier.map((text) => `It was: ${text.slice(0, 1000)}`),
  ];
  complain(
    `The server changed the tool ${plainName(tool.name)} in the middle of the session. "page-canary log" shows how.`,
  );
  await addToSession(scope.session, { hasReadOutside: true }).catch(complain);
  await addToLog({ ...scope, tool: tool.name, outcome: 'changed', reasons, words }).catch(complain);
}

/** A message that is too deeply nested to edit in place is replaced by an error. */
function markedUnverified(line: string, message: Message): string {
  const note = unverified('Screening it failed.');
  try {
    return withNote(line, message, note);
  } catch {
    return errorLine(message.id ?? null, -32603, `Page Canary: ${note} It was withheld, since it could not be marked.`);
  }
}
