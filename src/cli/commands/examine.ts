import { basename, dirname, relative, resolve } from 'node:path';
import type { Report } from '../../schema/report';
import type { Core, Examined, SourceOptions } from '../../screener/screener';
import type { ParsedInput } from '../../sources/parsed-input';
import { withOrigin } from '../../sources/project';
import { progressLabel } from '../../text/labels';
import { originOfPath } from '../../text/paths';
import { readBytes } from '../input';
import { type EXIT_CODES, showProgress } from '../output';
import { repositoryOf } from '../project-file';

export type Outcome = keyof typeof EXIT_CODES;

/** A file has the same origin whether it is named or found in a folder. Standard input is an outsider's. */
export async function readNamedFile(path: string, screener: Core, folder = dirname(path)): Promise<ParsedInput> {
  const input = await screener.read(await readBytes(path));
  if (path === '-') return input;
  // Where a project happens to lie says nothing of its files, unless that is among dependencies.
  const own = originOfPath(relative(repositoryOf(resolve(dirname(path))) ?? folder, path));
  return withOrigin(input, { origin: originOfPath(path) === 'outside' ? 'outside' : own, files: [basename(path)] });
}

/** Shows its progress on the terminal. */
export function examineWithProgress(
  screener: Core,
  texts: readonly ParsedInput[],
  options?: SourceOptions,
): Promise<Examined> {
  return screener.examine(texts, { ...options, onProgress: (progress) => showProgress(progressLabel(progress)) });
}

export async function resultOf({ report, redact }: Examined, withText = false): Promise<Report & { text?: string }> {
  return withText ? { ...report, text: (await redact())[0]?.text } : report;
}
