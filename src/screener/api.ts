import type { Progress, Report } from '../schema/report';
import type { RuleFile, Settings } from '../schema/settings';

// The package's types are built from this file, so it imports only from `schema`.

/** Plain text, Markdown, JSON or a whole HTML page; a page's markup; or a file, whose name and media type help to tell its format. */
export type Input = string | { html: string } | { bytes: Uint8Array; name: string; type?: string };

/** Any of the settings, and your own `.nov` files. The extension's export can be given as it is. */
export type Configuration = Partial<Omit<Settings, 'recall'>> & {
  recall?: Partial<Settings['recall']>;
  rules?: RuleFile[];
};

export interface ScreenOptions {
  /** Abandons the screen, which then rejects. */
  signal?: AbortSignal;
  /** Told how far a language model has read. */
  onProgress?(progress: Progress): void;
}

export interface RedactOptions extends ScreenOptions {
  /** Stands where each cut was. By default it is "[Page Canary removed a passage here.]". */
  marker?: string;
  /** Whether later lines keep their numbers. They do by default. */
  keepLines?: boolean;
}

export interface Redaction {
  /** The input without its injections, in its own format. Outside the cuts it is unchanged. Of a document, it is the text that a person sees. */
  text: string;
  /** The report on the input as it was given. */
  report: Report;
  /** The stretches of the input that were replaced, as UTF-16 offsets. */
  cuts: { start: number; end: number }[];
}

export interface Screener {
  /** A check that fails is named in the report, whose verdict is then at best DEGRADED. */
  screen(input: Input, options?: ScreenOptions): Promise<Report>;
  /** Takes out whatever is FLAG or BLOCK, and screens what remains again. */
  redact(input: Input, options?: RedactOptions): Promise<Redaction>;
}
