import { type Node, parseTree } from 'jsonc-parser';
import { mergeReports, toReport } from '../../screen/report';
import type { Core } from '../../screener/screener';
import { applyEdits, type Edit } from '../../text/edits';
import { parsed } from '../json';
import { errorLine, idIn } from '../lines';
import { complain } from '../output';
import type { Calls } from './calls';
import { type Cleaned, clean, type Item } from './clean';
import { editsFor, fieldsOf, itemOf } from './fields';
import { linkedFiles, withLinks, writeCleaned } from './linked-files';
import { type Message, noteFor, unverified, withNote, withValue } from './notes';
import { logWithheld } from './withheld-log';

/** What to send in place of a line from the server. Nothing when it is to pass as it came. */
export async function screenMessage(line: string, screener: Core, calls: Calls): Promise<string | undefined> {
  const value = parsed(line);
  // Some clients read what is not quite JSON, such as NaN.
  if (value === undefined && /^\s*(?:\[\s*)?\{\s*"/.test(line))
    return errorLine(idIn(line), -32700, 'Page Canary withheld a message of the server that is not valid JSON.');
  if (typeof value !== 'object' || value === null) return undefined;
  try {
    const tree = parseTree(line) as Node;
    const edits: Edit[] = [];
    for (const { offset: start, length } of tree.type === 'array' ? (tree.children ?? []) : [tree]) {
      const text = await screenOne(line.slice(start, start + length), screener, calls);
      edits.push({ start, end: start + length, text });
    }
    const screened = applyEdits(line, edits);
    return screened === line ? undefined : screened;
  } catch (error) {
    complain(error);
    return markedUnverified(line, value);
  }
}

async function screenOne(json: string, screener: Core, calls: Calls): Promise<string> {
  const message: Message = JSON.parse(json) ?? {};
  const call = calls.noteAnswer(message);
  const fields = fieldsOf(parseTree(json) as Node);
  const textsFrom = (origin?: string): Item[] => fields.filter((field) => field.origin === origin).map(itemOf);
  const isContent = ['content', 'contents', 'structuredContent'].some((key) => message.result?.[key] !== undefined);
  const files = isContent
    ? linkedFiles(
        textsFrom().map(({ key }) => key),
        call,
        calls.names,
      )
    : [];
  const textsOfFiles = (isOutput: boolean): Item[] =>
    files.flatMap((file) => (file.isOutput === isOutput && file.item) || []);

  // Any prompt moves a canary, and a progress report cannot wait for one.
  const groups = [
    [[...textsFrom(), ...textsOfFiles(true)], { isWary: true, withModels: isContent }],
    [textsOfFiles(false), { isWary: false, withModels: false }],
    [textsFrom('instructions'), { origin: 'instructions', isWary: false, withModels: false }],
  ] as const;
  const results: Cleaned[] = [];
  for (const [texts, options] of groups) if (texts.length > 0) results.push(await clean(screener, texts, options));
  const changed = new Map(results.flatMap((result) => [...result.changed]));
  const withheld = results.flatMap((result) => result.withheld);
  calls.hasCut ||= withheld.length > 0;
  if (withheld.length > 0) await logWithheld(withheld, call?.tool);

  const links = new Map<string, string>();
  for (const file of files) {
    const cleaned = file.item && changed.get(file.item.key);
    for (const [link, copy] of cleaned === undefined ? [] : await writeCleaned(file, cleaned)) links.set(link, copy);
  }
  const edits = fields.flatMap((field) => {
    const change = changed.get(field.text) ?? field;
    const text = field.blob ? change.text : withLinks(change.text, links);
    return text === field.text ? [] : editsFor(field, { ...change, text });
  });
  let screened = applyEdits(
    json,
    edits.sort((a, b) => a.start - b.start),
  );
  const structured = edits.length > 0 ? (JSON.parse(screened) as Message).result?.structuredContent : undefined;
  if (structured !== undefined && !(await calls.fitsSchema(call, structured)))
    screened = withValue(withValue(screened, ['result', 'structuredContent'], undefined), ['result', 'isError'], true);

  const merged = mergeReports(
    results.map(({ report }) => report),
    screener.settings,
  );
  const isUnread = files.some(({ item }) => !item);
  const report = toReport(
    { ...merged, gaps: isUnread ? [...merged.gaps, { code: 'not-text' }] : merged.gaps },
    screener.settings,
  );
  return withNote(screened, message, noteFor(report, new Set(withheld).size, links.size > 0));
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
