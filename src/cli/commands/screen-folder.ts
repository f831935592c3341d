import type { Finding, Report } from '../../schema/report';
import type { Core } from '../../screener/screener';
import { Unreadable } from '../../sources/documents/document';
import { counted, gapsIn, placeLabel } from '../../text/labels';
import { coloured, printable, showProgress } from '../output';
import type { Baseline } from './baseline';
import { readNamedFile } from './examine';
import { listFolder } from './folder';

/** A file that was screened, or why it was not. */
export type FileResult = { file: string } & ({ report: Report } | { unread: string });

/** What the files of one run share. */
export interface Scan {
  screener: Core;
  baseline: Baseline;
  isExcluded(file: string, folder?: string): boolean;
}

/** Screens each file as a part of a project, one at a time, and then says what became of them all. */
export async function* screenFolder(
  folder: string,
  { screener, baseline, isExcluded }: Scan,
  summarise: (line: string) => void,
): AsyncGenerator<FileResult> {
  const { files: listed, ignored, faults } = await listFolder(folder);
  const files = listed.filter((file) => !isExcluded(file, folder));
  const counts = { BLOCK: 0, FLAG: 0, DEGRADED: 0, PASS: 0, unread: faults.length, media: 0 };
  for (const { message } of faults) yield { file: folder, unread: message };
  for (const [index, file] of files.entries()) {
    showProgress(`File ${index + 1} of ${files.length}: ${file}`);
    try {
      const input = await readNamedFile(file, screener, folder);
      const { report } = await baseline.examine(file, (known) =>
        screener.examine([input], { profile: 'agent', known }),
      );
      counts[report.verdict]++;
      yield { file, report };
    } catch (error) {
      const isMedia = error instanceof Unreadable && error.reason === 'media';
      counts[isMedia ? 'media' : 'unread']++;
      if (!isMedia) yield { file, unread: (error as Error).message };
    }
  }
  const { unread, media, ...verdicts } = counts;
  const left = [
    unread > 0 && `${unread} could not be read`,
    media > 0 && `${media} left out as pictures, sound or fonts`,
    listed.length > files.length && `${listed.length - files.length} excluded`,
    ignored > 0 && `${ignored} left out as ignored or linked`,
  ].filter(Boolean);
  const tally = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
  summarise(
    `${counted(files.length - media - unread + faults.length, 'file')} screened: ${[tally.join(', '), ...left].join('; ')}.`,
  );
}

/** Lines that an editor can jump from. A file that passes has none. */
export function asLines(result: FileResult): string[] {
  if ('unread' in result) return [printable(`Not checked. ${result.unread}`)];
  const { file, report } = result;
  const placeOf = ({ line, column, page }: Finding): string =>
    line ? `${file}:${line}:${column}` : page ? `${file}: page ${page}` : file;
  const byLine = new Map(
    report.findings.toReversed().map((finding) => [`${finding.line ?? finding.passage} ${finding.path}`, finding]),
  );
  const alarms = [...byLine.values()]
    .sort((a, b) => (a.line ?? a.passage) - (b.line ?? b.passage))
    .flatMap((finding) => [
      `${printable(placeOf(finding))}: ${coloured(report.verdict)} ${printable(`${finding.description} (${placeLabel(finding)})`)}`,
      printable(`    ${(finding.decoded ?? finding.text).replace(/\s+/g, ' ')}`),
    ]);
  return [...alarms, ...gapsIn(report).map((gap) => printable(`${file}: Not checked. ${gap}`))];
}
