import QuickLRU from 'quick-lru';
import type { Gap } from '../../schema/gaps';
import type { Report } from '../../schema/report';
import { toReport } from '../../screen/report';
import type { Core } from '../../screener/screener';
import type { Rewritten } from '../../sources/bundle';
import type { FileInput } from '../../sources/documents/document';
import { readProject } from '../../sources/project';
import type { Written } from '../../sources/written';
import { cacheKey } from '../../text/hash';
import { sliceOf } from '../../text/spans';
import { readEmbedded } from '../embedded';
import { readBytes } from '../input';
import type { ToolCall } from './agent';
import type { Provenance } from './origin';
import { type Embedded, textsIn } from './tool-output';

const MIN_CHARACTERS = 10;
/** A shorter part of the input may stand in a result by chance. */
const MIN_ECHO = 20;
/** What a search, a listing or a diff puts before a line. */
const LISTED = /^\s*(?:(?:[^\s:]+[:-])?\d+[-:\t→])?[\s+-]*/;
/** An agent ends a hook that takes too long, and the built-in tiers' verdict must not be lost with it. */
const MODEL_TIME_MS = 45_000;

export interface Screened {
  report: Report;
  /** By the text as it was, or a document's path or Base64, for those with cuts. Empty unless the verdict calls for cutting. */
  cleaned: Map<string, Rewritten & { words: string[] }>;
  /** What would have to be allowed for the result to pass. */
  lineKeys: string[];
}

/** What the operator has excused. */
interface Excuses {
  isIgnored(path: string): boolean;
  allowed: ReadonlySet<string>;
}

/** Each screener has its own, so a change of configuration forgets them all. */
const judged = new WeakMap<Core, QuickLRU<string, Screened>>();

/** Screens what a tool returned, and not what the agent gave it. */
export async function screenResult(
  screener: Core,
  call: ToolCall,
  provenance: Provenance,
  excuses: Excuses,
): Promise<Screened> {
  const { settings } = screener;
  const embedded: Embedded[] = [];
  const texts = [...new Set(textsIn(call.result, (file) => void embedded.push(file)))].filter(
    ({ length }) => length >= MIN_CHARACTERS,
  );
  const given = textsIn(call.input).filter(({ length }) => length >= MIN_ECHO);
  const { files, isWhole } = await filesIn(embedded, provenance);
  const read = await Promise.all([
    ...texts.map((text) => readResult(screener, text, provenance)),
    ...files.map((file) => readEmbedded(screener, file)),
  ]);
  const written = read.map((text) => blanked(text, given, excuses));
  const gaps: Gap[] = isWhole ? [] : [{ code: 'not-text' }];
  const keys = [...texts, ...files.map(({ key }) => key)];
  const memory = judged.get(screener) ?? new QuickLRU({ maxSize: 200 });
  judged.set(screener, memory);
  const key = cacheKey(JSON.stringify([keys, gaps, written.map(({ source }) => source)]));
  const known = memory.get(key);
  if (known) return known;

  // An outsider's text gets the lower threshold of a screen that was asked for.
  const examined = await screener.examine(written, {
    requested: provenance.origin === undefined,
    isUnasked: true,
    stop: AbortSignal.timeout(MODEL_TIME_MS),
  });
  const report = toReport({ ...examined.report, gaps: [...examined.report.gaps, ...gaps] }, settings);
  const cutsFlag = provenance.origin === undefined && settings.withhold_outside_from === 'flag';
  const isCut = settings.gate_tools && (report.verdict === 'BLOCK' || (report.verdict === 'FLAG' && cutsFlag));
  const rewritten = isCut ? await examined.redact() : [];
  const screened = {
    report,
    lineKeys: linesOf(report, written).map(lineKey),
    cleaned: new Map(
      rewritten.flatMap((text, index) =>
        text.cuts.length > 0
          ? [[keys[index] ?? '', { ...text, words: text.cuts.map((cut) => sliceOf(written[index]?.text ?? '', cut)) }]]
          : [],
      ),
    ),
  };
  if (report.coverage.every(({ status }) => status !== 'failed')) memory.set(key, screened);
  return screened;
}

/** A file on disk stands for whatever form the tool gave it in. */
async function filesIn(
  embedded: readonly Embedded[],
  { documents = [] }: Provenance,
): Promise<{ files: (FileInput & { key: string })[]; isWhole: boolean }> {
  if (documents.length > 0)
    return {
      files: await Promise.all(documents.map(async (key) => ({ key, ...(await readBytes(key)) }))),
      isWhole: true,
    };
  const files = embedded.flatMap(({ base64: key, type }) =>
    key ? { key, type, name: 'resource', bytes: Buffer.from(key, 'base64') } : [],
  );
  return { files, isWhole: files.length === embedded.length };
}

function linesOf({ findings }: Report, written: readonly Written[]): string[] {
  const found = findings.flatMap(({ text }) => text.split('\n').map((part) => part.trim())).filter(Boolean);
  if (found.length === 0) return [];
  const lines = written.flatMap(({ source }) => source.passages.flatMap(({ text }) => text.split('\n')));
  return [...new Set(lines)].filter((line) => found.some((part) => line.includes(part)));
}

/** A whole line, however it is listed: an allowed phrase with other words beside it is not allowed. */
function lineKey(line: string): string {
  return cacheKey(line.replace(LISTED, '').trim());
}

async function readResult(screener: Core, text: string, { origin, files, isSearch }: Provenance): Promise<Written> {
  const written =
    origin === 'project' && !/^\s*[[{]\s*["{]/.test(text)
      ? readProject(text, files.length === 1 ? files[0] : '', isSearch)
      : await screener.read(text);
  return { ...written, source: { ...written.source, origin } };
}

/** Makes spaces of echoes of the input and of excused lines, so that offsets hold. */
function blanked(written: Written, given: readonly string[], { isIgnored, allowed }: Excuses): Written {
  const spaces = (text: string): string => text.replace(/[^\n]/g, ' ');
  const isLeftOut = (line: string): boolean => {
    const path = /^([^\s:]{1,500}?)(?::|-\d+-)/.exec(line)?.[1];
    return (
      (path !== undefined && isIgnored(path)) ||
      (allowed.size > 0 && allowed.has(lineKey(line))) ||
      (line.trim().length >= MIN_ECHO && given.some((part) => part.includes(line.trim())))
    );
  };
  const passages = written.source.passages.map((passage) => ({
    ...passage,
    text: given
      .reduce((text, part) => text.replaceAll(part, spaces), passage.text)
      .replace(/^.+$/gm, (line) => (isLeftOut(line) ? spaces(line) : line)),
  }));
  return { ...written, source: { ...written.source, passages } };
}
