import type { Report } from '../../schema/report';
import type { Source } from '../../schema/source';
import type { Core } from '../../screener/screener';
import type { FileInput } from '../../sources/documents/document';
import { sliceOf } from '../../text/spans';
import { readEmbedded } from '../embedded';

/** Clients give up on a call after a minute, and the built-in tiers' verdict must not be lost with it. */
const MODEL_TIME_MS = 30_000;

/** A text, or a file that its key stands for. */
export interface Item {
  key: string;
  file?: FileInput;
}

export interface Change {
  text: string;
  /** It is the text of a document, and no longer in that format. */
  isExtracted?: boolean;
}

export interface Cleaned {
  report: Report;
  /** By key, for each one that had cuts. */
  changed: Map<string, Change>;
  /** The words that were cut. */
  withheld: string[];
}

export interface CleanOptions {
  origin?: Source['origin'];
  isWary: boolean;
  withModels: boolean;
}

/** Screens texts that an agent gets together. With `gate_tools` off it cuts nothing. */
export async function clean(
  screener: Core,
  given: readonly Item[],
  { origin, ...options }: CleanOptions,
): Promise<Cleaned> {
  const items = [...new Map(given.map((item) => [item.key, item])).values()];
  const read = await Promise.all(
    items.map(({ key, file }) => (file ? readEmbedded(screener, file) : screener.read(key))),
  );
  const written = read.map((text) => ({ ...text, source: { ...text.source, origin } }));
  const { report, redact } = await screener.examine(written, {
    ...options,
    requested: false,
    stop: AbortSignal.timeout(MODEL_TIME_MS),
  });
  const results = (screener.settings.gate_tools ? await redact() : []).map((result, index) => ({
    ...result,
    key: items[index]?.key ?? '',
    original: written[index]?.text ?? '',
    isExtracted: written[index]?.isExtracted,
  }));
  return {
    report,
    changed: new Map(
      results.filter(({ cuts }) => cuts.length > 0).map(({ key, text, isExtracted }) => [key, { text, isExtracted }]),
    ),
    withheld: results.flatMap(({ original, cuts }) =>
      cuts.map((cut) => sliceOf(original, cut) || '(hidden text of a document)'),
    ),
  };
}
