import type { Report } from '../../schema/report';
import type { Core, Examined } from '../../screener/screener';
import type { ParsedInput } from '../../sources/parsed-input';
import { withOrigin } from '../../sources/project';
import { progressLabel } from '../../text/labels';
import { originOfPath } from '../../text/paths';
import { readBytes } from '../input';
import { type EXIT_CODES, showProgress } from '../output';

export type Outcome = keyof typeof EXIT_CODES;

/** A file has the same origin whether it is named or found in a folder. Standard input is an outsider's. */
export async function readNamedFile(path: string, screener: Core): Promise<ParsedInput> {
  const input = await screener.read(await readBytes(path));
  return path === '-' ? input : withOrigin(input, { origin: originOfPath(path), files: [path] });
}

/** Shows its progress on the terminal. */
export function examineWithProgress(screener: Core, texts: readonly ParsedInput[]): Promise<Examined> {
  return screener.examine(texts, { onProgress: (progress) => showProgress(progressLabel(progress)) });
}

export async function resultOf({ report, redact }: Examined, withText = false): Promise<Report & { text?: string }> {
  return withText ? { ...report, text: (await redact())[0]?.text } : report;
}
