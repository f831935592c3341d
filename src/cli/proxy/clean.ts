import type { Report } from '../../schema/report';
import type { Source } from '../../schema/source';
import type { Core } from '../../screener/screener';
import { read } from '../../sources/read';
import { sliceOf } from '../../text/spans';

/** Clients give up on a call after a minute, and the built-in tiers' verdict must not be lost with it. */
const MODEL_TIME_MS = 30_000;

export interface Cleaned {
  report: Report;
  /** The new text for each one that had cuts. */
  changed: Map<string, string>;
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
  given: readonly string[],
  { origin, ...options }: CleanOptions,
): Promise<Cleaned> {
  const texts = [...new Set(given)];
  const written = (await Promise.all(texts.map(read))).map((text) => ({ ...text, source: { ...text.source, origin } }));
  const { report, redact } = await screener.examine(written, {
    ...options,
    requested: false,
    stop: AbortSignal.timeout(MODEL_TIME_MS),
  });
  const results = (screener.settings.gate_tools ? await redact() : []).map((result, index) => ({
    ...result,
    original: texts[index] ?? '',
  }));
  return {
    report,
    changed: new Map(results.filter(({ cuts }) => cuts.length > 0).map(({ original, text }) => [original, text])),
    withheld: results.flatMap(({ original, cuts }) => cuts.map((cut) => sliceOf(original, cut))),
  };
}
