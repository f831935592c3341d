import type { Report } from '../../schema/report';
import type { Core, Examined } from '../../screener/screener';
import type { Written } from '../../sources/written';
import { progressLabel } from '../../text/labels';
import { type EXIT_CODES, showProgress } from '../output';

export type Outcome = keyof typeof EXIT_CODES;

/** Shows its progress on the terminal. */
export function examineAloud(screener: Core, texts: readonly Written[]): Promise<Examined> {
  return screener.examine(texts, { onProgress: (progress) => showProgress(progressLabel(progress)) });
}

export async function resultOf({ report, redact }: Examined, withText = false): Promise<Report & { text?: string }> {
  return withText ? { ...report, text: (await redact())[0]?.text } : report;
}
