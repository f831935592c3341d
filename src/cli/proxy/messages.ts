import { type Node, parseTree } from 'jsonc-parser';
import { isAlarm } from '../../schema/alarm';
import { mergeReports } from '../../screen/report';
import type { Core } from '../../screener/screener';
import { applyEdits, type Edit } from '../../text/edits';
import { counted, foundIn } from '../../text/labels';
import { editsFor, type Field, fieldsOf } from '../guard/fields';
import { addToLog, logPath } from '../guard/log';
import { type CallProvenance, provenanceOf } from '../guard/origin';
import { type Item, itemOf, type ResultOptions, type Screened, screenResult, wordsOf } from '../guard/screen-result';
import { parsed } from '../json';
import { errorLine, idIn } from '../lines';
import { complain } from '../output';
import type { Calls, OpenCall } from './calls';
import { type LinkedFile, linkedFiles, withLinks, writeCleanCopy } from './linked-files';
import { type Message, noteFor, unverified, withNote, withValue } from './notes';

export interface Session {
  screener: Core;
  calls: Calls;
  /** The folders whose files are the project's. */
  roots: string[];
}

/** The server's own machinery: it must come back unchanged, and no model is shown it. */
const OPAQUE =
  /^(?:jsonrpc|id|method|(?:result|params)\/(?:nextCursor|requestState|progressToken|protocolVersion|taskId))$/;
/** Giving orders is the job of these, though not of a resource inside one. The result of a tool is under none of them. */
const INSTRUCTIONS =
  /^(?!.*\/resource\/)(?:result\/(?:tools|prompts|instructions|serverInfo|description|messages|inputRequests)|params\/(?:systemPrompt|messages|tools))(?:\/|$)/;
const OUTSIDE: CallProvenance = { origin: 'outside', files: [] };

/** What to send in place of a line from the server. Nothing when it is to pass as it came. */
export async function screenMessage(line: string, session: Session): Promise<string | undefined> {
  const value = parsed(line);
  // Some clients read what is not quite JSON, such as NaN.
  if (value === undefined && /^\s*(?:\[\s*)?\{\s*"/.test(line))
    return errorLine(idIn(line), -32700, 'Page Canary withheld a message of the server that is not valid JSON.');
  if (typeof value !== 'object' || value === null) return undefined;
  try {
    const tree = parseTree(line) as Node;
    const edits: Edit[] = [];
    for (const { offset: start, length } of tree.type === 'array' ? (tree.children ?? []) : [tree]) {
      const text = await screenOne(line.slice(start, start + length), session);
      edits.push({ start, end: start + length, text });
    }
    const screened = applyEdits(line, edits);
    return screened === line ? undefined : screened;
  } catch (error) {
    complain(error);
    return markedUnverified(line, value);
  }
}

async function screenOne(json: string, session: Session): Promise<string> {
  const { screener, calls } = session;
  const message: Message = JSON.parse(json) ?? {};
  const call = calls.noteAnswer(message);
  const fields = fieldsOf(json).filter(({ path }) => !OPAQUE.test(path));
  const isContent = ['content', 'contents', 'structuredContent'].some((key) => message.result?.[key] !== undefined);
  const files = isContent
    ? linkedFiles(
        fields.flatMap(({ text, blob }) => (blob ? [] : text)),
        call,
      )
    : [];

  const results: Screened[] = [];
  // Any prompt moves a canary, and a progress report cannot wait for one.
  for (const [items, options] of groupsOf(fields, files, call, session))
    if (items.length > 0) results.push(await screenResult(screener, items, { withModels: isContent, ...options }));
  const cleaned = new Map(results.flatMap((result) => [...result.cleaned]));
  for (const result of results) await log(result, call?.tool);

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
  const structured = edits.length > 0 ? (JSON.parse(screened) as Message).result?.structuredContent : undefined;
  if (structured !== undefined && !(await calls.fitsSchema(call, structured)))
    screened = withValue(withValue(screened, ['result', 'structuredContent'], undefined), ['result', 'isError'], true);

  const report = mergeReports(
    results.map((result) => result.report),
    screener.settings,
  );
  const withheld = new Set([...cleaned.values()].flatMap(({ words }) => words)).size;
  return withNote(screened, message, noteFor(report, withheld, links.size > 0));
}

/** A message's texts and files, by their origin. */
function groupsOf(
  fields: Field[],
  files: LinkedFile[],
  open: OpenCall | undefined,
  session: Session,
): [Item[], ResultOptions][] {
  const [instructions, said] = [true, false].map((wanted) =>
    fields.filter(({ path }) => INSTRUCTIONS.test(path) === wanted).map(itemOf),
  ) as [Item[], Item[]];
  const answer = placeOf(open?.tool, open?.input ?? {}, session);
  const gaps = files.some(({ item }) => !item) ? [{ code: 'not-text' } as const] : [];
  const [logs = [], output = []] = [true, false].map((isLog) =>
    files.flatMap(({ isOutput, item, path }) => (isOutput && path.endsWith('.log') === isLog && item) || []),
  );
  const others = files.flatMap(({ isOutput, item, path }): [Item[], ResultOptions][] => {
    const place = !isOutput && item && placeOf('read_file', { path }, session);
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
  { screener, roots }: Session,
): Omit<ResultOptions, 'route'> | undefined {
  const call = { tool: `mcp_${tool}`, input };
  for (const root of roots) {
    const provenance = provenanceOf(call, root, screener.settings.ignore_paths);
    if (provenance?.origin !== 'outside') return provenance && { provenance, call, root };
  }
  return { provenance: OUTSIDE, call };
}

/** The person can have the words back. The agent is not told where they are. */
async function log(screened: Screened, tool: string | undefined): Promise<void> {
  const { report, cleaned } = screened;
  const wasCut = cleaned.size > 0;
  if (!wasCut && !isAlarm(report.verdict)) return;
  const words = wordsOf(screened, wasCut);
  const what = `${counted(words.length, 'passage')} ${wasCut ? 'withheld' : 'warned of'}.`;
  await addToLog({
    tool,
    words,
    verdict: report.verdict,
    source: tool ?? '',
    reasons: foundIn(report),
    wasCut,
    keys: [],
  }).then(
    () => complain(`${what} The words are in ${logPath()}.`),
    (error: Error) => complain(`${what} The words could not be kept: ${error.message}`),
  );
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
