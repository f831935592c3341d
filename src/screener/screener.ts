import { lazily } from '../models/lazily';
import { MARKER } from '../schema/marker';
import type { Report } from '../schema/report';
import type { Cut, Source } from '../schema/source';
import { cutsFor } from '../screen/cuts/cuts';
import { fingerprintsOf } from '../screen/dismissal';
import type { WithholdFrom } from '../screen/policy';
import { weighSignals } from '../screen/score';
import { screen } from '../screen/screen';
import type { ScreenOptions, Tiers } from '../screen/screening';
import { Bundle, type Rewritten } from '../sources/bundle';
import { refuseLossy } from '../sources/file';
import type { ParsedInput } from '../sources/parsed-input';
import { read } from '../sources/read';
import { textSource } from '../sources/text';
import type { WriteOptions } from '../text/edits';
import { parseSyntax } from '../text/syntax/parse';
import type { Input, Redaction, RedactOptions, Screener } from './api';
import { type Host, type Setup, tiersFor } from './tiers';

export interface SourceOptions extends Partial<Omit<ScreenOptions, 'settings'>> {
  /** False leaves the canary and the LLM tier for later. */
  withModels?: boolean;
  /** Fingerprints that count as dismissed in this source alone. */
  known?: readonly string[];
}

/** Working out cuts takes several more screens, so it waits until they are asked for. */
export interface ScreenedSource {
  report: Report;
  withhold(from?: WithholdFrom): Promise<Cut[]>;
  /** Adds a stretch's fingerprints, which each cut of `withhold` has already. */
  identify(cut: Cut): Cut;
}

export interface Examined {
  report: Report;
  /** Each text with its cuts made. */
  redact(options?: Partial<WriteOptions>, from?: WithholdFrom): Promise<Rewritten[]>;
}

/** The one core behind every surface. The package shows its users only the `Screener` in it. */
export interface Core extends Screener, Setup {
  tiers: Tiers;
  screenSource(source: Source, options?: SourceOptions): Promise<ScreenedSource>;
  /** Gives an input to the reader for its format. */
  read(input: Input): Promise<ParsedInput>;
  /** Loads the models now, so that the first text does not wait for them. */
  warmUp(): Promise<void>;
  /** Screens texts that an agent gets together, and places each finding in its own text. */
  examine(texts: readonly ParsedInput[], options?: SourceOptions): Promise<Examined>;
}

export function createCore(setup: Setup, host: Host): Core {
  const tiers = tiersFor(setup, host);
  const readInput = (input: Input): Promise<ParsedInput> => read(input, loadPdfium);
  const loadPdfium = lazily(async () =>
    WebAssembly.compile((await host.readModelFile('pdfium.wasm.gz')) as BufferSource),
  );
  const builtIn = { ...tiers, canary: undefined, answerer: undefined };

  async function screenSource(
    source: Source,
    { withModels = true, profile = 'requested', known = [], ...rest }: SourceOptions = {},
  ): Promise<ScreenedSource> {
    const dismissed = [...setup.settings.dismissed, ...known.map((key) => ({ key, words: '', site: '' }))];
    const settings = { ...setup.settings, dismissed };
    const options = { ...rest, profile, settings };
    const { report, evidence, screening } = await screen(source, withModels ? tiers : builtIn, options);
    async function withhold(from: WithholdFrom = 'flag'): Promise<Cut[]> {
      const precautions = from === 'suspicion' ? weighSignals({ ...screening, signals: screening.precautions }) : [];
      if (evidence.length + precautions.length === 0 || (from === 'block' && report.verdict !== 'BLOCK')) return [];
      const hasDetector = report.coverage.some(({ tier, status }) => tier === 'detector' && /ran|sampled/.test(status));
      const { detector } = tiers;
      const cuts = await cutsFor(source, evidence, {
        precautions,
        rescreen: async (left) => (await screen(left, builtIn, { profile, settings, signal: rest.signal })).evidence,
        parse: parseSyntax,
        model: hasDetector ? { ...detector, weights: (await detector.firstPass()).calibration.cut } : undefined,
      });
      return cuts.map(identify);
    }
    const identify = (cut: Cut): Cut => ({
      ...cut,
      fingerprints: fingerprintsOf(cut, screening.readings, screening.isDuplicate),
    });
    return { report, withhold, identify };
  }

  async function examine(texts: readonly ParsedInput[], options?: SourceOptions): Promise<Examined> {
    const bundle = new Bundle(texts);
    const { report, withhold } = await screenSource(bundle.source, options);
    return {
      report: bundle.located(report),
      redact: async ({ marker = MARKER, keepLines = true } = {}, from = 'flag') =>
        bundle.write(await withhold(from), { marker, keepLines }),
    };
  }

  return {
    ...setup,
    tiers,
    screenSource,
    async warmUp() {
      const { detector } = tiers;
      if (setup.settings.enable_detector) await Promise.allSettled([detector.firstPass(), detector.warmUp()]);
      await screenSource(textSource(MARKER), { withModels: false, profile: 'browsing' });
    },
    examine,
    read: readInput,
    screen: async (input: Input, options) => (await examine([await readInput(input)], options)).report,
    async redact(input: Input, { marker, keepLines, ...options }: RedactOptions = {}): Promise<Redaction> {
      const { report, redact } = await examine([refuseLossy(await readInput(input))], options);
      const [{ text, edits }] = (await redact({ marker, keepLines })) as [Rewritten];
      return { text, report, cuts: edits.map(({ start, end }) => ({ start, end })) };
    },
  };
}
