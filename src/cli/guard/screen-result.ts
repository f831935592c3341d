import QuickLRU from 'quick-lru';
import { isAlarm } from '../../schema/alarm';
import type { Gap } from '../../schema/gaps';
import type { Report } from '../../schema/report';
import { fingerprintsIn } from '../../screen/dismissal';
import { type Route, WITHHOLDS_FROM } from '../../screen/policy';
import { toReport } from '../../screen/report';
import type { Core } from '../../screener/screener';
import { asParsedInput, type FileInput, Unreadable } from '../../sources/documents/document';
import type { ParsedInput } from '../../sources/parsed-input';
import { withOrigin } from '../../sources/project';
import { cacheKey } from '../../text/hash';
import type { Call } from './call';
import { withoutExcused } from './excused';
import { type Field, textsIn } from './fields';
import { type CallProvenance, ignoreTest, isSearch } from './origin';

/** Clients give up on a call after a minute, and the built-in tiers' verdict must not be lost with it. */
export const MODEL_TIME_MS = 30_000;

/** A text, or a file that its key stands for. */
export interface Item {
  key: string;
  file?: FileInput;
}

export interface Cleaned {
  text: string;
  words: string[];
  /** It is the text of a document, and no longer in that format. */
  isExtracted?: boolean;
}

export interface Screened {
  report: Report;
  /** By key, for each item that had cuts. */
  cleaned: Map<string, Cleaned>;
  /** What was cut or alarmed, and the fingerprints that would let it pass. */
  words: string[];
  keys: string[];
  /** Some of it is outside text, as a search of the project may find in a dependency. */
  hasOutside: boolean;
}

export interface ResultOptions {
  route: Route;
  provenance: CallProvenance;
  /** The call that it answers, and the project's folder. */
  call?: Call;
  root?: string;
  withModels?: boolean;
  gaps?: Gap[];
}

/** Each screener has its own, so a change of configuration forgets them all. */
const caches = new WeakMap<Core, QuickLRU<string, Screened>>();

export function itemOf({ text, blob }: Field): Item {
  if (!blob) return { key: text };
  return { key: `\0${text}`, file: { bytes: Buffer.from(text, 'base64'), name: 'resource', type: blob.type } };
}

/** Screens the texts and files that an agent gets together, and cuts them as their origin and route call for. */
export async function screenResult(screener: Core, given: readonly Item[], options: ResultOptions): Promise<Screened> {
  const { route, provenance, call, root = '.', withModels, gaps = [] } = options;
  const { settings } = screener;
  const items = [...new Map(given.map((item) => [item.key, item])).values()];
  const isOwnSearch = provenance.origin === 'project' && provenance.layout === 'search';
  const excused = {
    // What a search of files returns is in the files, whatever the agent asked for.
    echoes: call && !isSearch(call) ? textsIn(call.input) : [],
    allowed: new Set(settings.dismissed.map(({ key }) => key)),
    isIgnored: isOwnSearch ? ignoreTest(root, settings.ignore_paths) : undefined,
  };
  const read = await Promise.all(items.map((item) => readItem(screener, item)));
  const inputs = read.map((input) => withoutExcused(withOrigin(input, provenance), excused));

  const cache = caches.get(screener) ?? new QuickLRU({ maxSize: 200 });
  caches.set(screener, cache);
  const key = cacheKey(
    JSON.stringify([route, gaps, items.map((item) => item.key), inputs.map(({ source }) => source)]),
  );
  const known = cache.get(key);
  if (known) return known;

  const examined = await screener.examine(inputs, {
    profile: route === 'log' ? 'browsing' : 'agent',
    withModels,
    stop: AbortSignal.timeout(MODEL_TIME_MS),
  });
  const report = toReport({ ...examined.report, gaps: [...examined.report.gaps, ...gaps] }, settings);
  const usual = WITHHOLDS_FROM[route][provenance.origin === 'outside' ? 'outside' : 'own'];
  const from = route === 'hook' && usual === 'flag' ? settings.withhold_outside_from : usual;
  const rewritten = settings.gate_tools ? await examined.redact({}, from) : [];
  const cleaned = rewritten.flatMap(({ text, edits, words }, index): [string, Cleaned][] =>
    edits.length > 0 ? [[items[index]?.key ?? '', { text, words, isExtracted: read[index]?.isExtracted }]] : [],
  );
  // Where an alarm only warns, what would have been cut still tells its whole sentences.
  const suspect = cleaned.length === 0 && isAlarm(report.verdict) ? await examined.redact() : rewritten;
  const words = wordsOf(
    report,
    suspect.flatMap(({ words }) => words),
  );
  const hasOutside = [report, ...inputs.flatMap(({ source }) => source.passages)].some(
    ({ origin }) => origin === 'outside',
  );
  const screened = { report, cleaned: new Map(cleaned), words, keys: fingerprintsIn(report, suspect), hasOutside };
  if (report.coverage.every(({ status }) => status !== 'failed')) cache.set(key, screened);
  return screened;
}

/** A document's hidden words are in no text, and an encoded order says nothing as it stands, so the findings add theirs. */
function wordsOf(report: Report, cut: readonly string[]): string[] {
  const isComplete = cut.length > 0 && !cut.includes('');
  const found = report.findings.flatMap(({ decoded, text }) => decoded ?? (isComplete ? [] : text));
  const words = [...new Set([...cut, ...found])].filter(Boolean);
  return words.filter((text) => !words.some((other) => other !== text && other.includes(text)));
}

/** A file that cannot be read leaves the result unverified, and does not fail it. */
function readItem(screener: Core, { key, file }: Item): Promise<ParsedInput> {
  return screener.read(file ?? key).catch((error: unknown) => {
    if (!(error instanceof Unreadable)) throw error;
    return asParsedInput({ passages: [], gaps: [{ code: 'not-text' }] });
  });
}
