import { lazily } from '../models/lazily';
import { MARKER } from '../schema/marker';
import type { Report } from '../schema/report';
import type { Cut, Source } from '../schema/source';
import { cutsFor, type Judged } from '../screen/cuts/cuts';
import { screen } from '../screen/screen';
import type { ScreenOptions, Tiers } from '../screen/screening';
import { Bundle, type Rewritten } from '../sources/bundle';
import { read } from '../sources/read';
import { textSource } from '../sources/text';
import type { Written } from '../sources/written';
import type { WriteOptions } from '../text/edits';
import type { Input, Redaction, RedactOptions, Screener } from './api';
import { type Host, type Setup, tiersFor } from './tiers';

export interface JudgeOptions extends Partial<Omit<ScreenOptions, 'settings'>> {
  /** False leaves the canary and the LLM tier for later. */
  withModels?: boolean;
}

export interface Examined {
  report: Report;
  /** Each text with its cuts made. */
  redact(options?: Partial<WriteOptions>): Promise<Rewritten[]>;
}

/** The one core behind every surface. The package shows its users only the `Screener` in it. */
export interface Core extends Screener, Setup {
  tiers: Tiers;
  judge(source: Source, options?: JudgeOptions): Promise<Judged>;
  /** Gives an input to the reader for its format. */
  read(input: Input): Promise<Written>;
  /** Loads the models now, so that the first text does not wait for them. */
  warmUp(): Promise<void>;
  /** Judges texts that an agent gets together, and places each finding in its own text. */
  examine(texts: readonly Written[], options?: JudgeOptions): Promise<Examined>;
}

export function createCore(setup: Setup, host: Host): Core {
  const { settings } = setup;
  const tiers = tiersFor(setup, host);
  const readInput = (input: Input): Promise<Written> => read(input, loadPdfium);
  const loadPdfium = lazily(async () => WebAssembly.compile((await host.readModelFile('pdfium.wasm')) as BufferSource));
  const builtIn = { ...tiers, canary: undefined, answerer: undefined };

  async function judge(
    source: Source,
    { withModels = true, requested = true, ...rest }: JudgeOptions = {},
  ): Promise<Judged> {
    const judgement = await screen(source, withModels ? tiers : builtIn, { ...rest, requested, settings });
    const withhold = async (): Promise<Cut[]> =>
      cutsFor(source, judgement, {
        rescreen: (left) => screen(left, builtIn, { requested, settings, signal: rest.signal }),
        scoreOf:
          judgement.evidence.length > 0 || rest.isWary
            ? await tiers.detector.sentenceScore().catch(() => undefined)
            : undefined,
      });
    return { report: judgement.report, withhold };
  }

  async function examine(texts: readonly Written[], options?: JudgeOptions): Promise<Examined> {
    const bundle = new Bundle(texts);
    const { report, withhold } = await judge(bundle.source, options);
    return {
      report: bundle.located(report),
      redact: async ({ marker = MARKER, keepLines = true } = {}) =>
        bundle.write(await withhold(), { marker, keepLines }),
    };
  }

  return {
    ...setup,
    tiers,
    judge,
    async warmUp() {
      const { detector } = tiers;
      if (settings.enable_detector)
        await Promise.allSettled([detector.firstPass(), detector.sentenceScore(), detector.warmUp()]);
      await judge(textSource(MARKER), { withModels: false, requested: false });
    },
    examine,
    read: readInput,
    screen: async (input: Input, options) => (await examine([await readInput(input)], options)).report,
    async redact(input: Input, { marker, keepLines, ...options }: RedactOptions = {}): Promise<Redaction> {
      const { report, redact } = await examine([await readInput(input)], options);
      const [redacted] = await redact({ marker, keepLines });
      return { ...(redacted as Rewritten), report };
    },
  };
}
