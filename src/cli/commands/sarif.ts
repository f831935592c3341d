import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import type { Finding } from '../../schema/report';
import { gapsIn, placeLabel } from '../../text/labels';
import { isAddress } from './address';
import type { FileResult } from './screen-folder';

/** SARIF 2.1.0. It never repeats a finding's words: an agent may be the one that reads it. */
export function asSarif(results: readonly FileResult[]): object {
  const found = results.flatMap((result) =>
    'report' in result ? result.report.findings.map((finding) => ({ ...result, finding })) : [],
  );
  const rules = new Map(found.map(({ finding }) => [finding.rule, finding]));
  const notifications = results.flatMap((result) =>
    ('unread' in result ? [result.unread] : gapsIn(result.report)).map((text) => ({
      level: 'warning',
      message: { text: plain(`Not checked. ${text}`) },
      locations: [locationOf(result.file)],
    })),
  );
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'Page Canary',
            version,
            rules: [...rules].map(([id, { description, category }]) => ({
              id,
              shortDescription: { text: description || id },
              properties: { tags: [...new Set(['security', category])] },
            })),
          },
        },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: found.map(({ file, report, finding }) => ({
          ruleId: finding.rule,
          level: report.verdict === 'BLOCK' ? 'error' : 'warning',
          message: {
            text: plain(
              `${finding.description}. ${placeLabel(finding)}${finding.page ? `, page ${finding.page}` : ''}.`,
            ),
          },
          locations: [locationOf(file, finding)],
        })),
      },
    ],
  };
}

function locationOf(file: string, { line = 1, column = 1 }: Partial<Finding> = {}): object {
  return {
    physicalLocation: { artifactLocation: { uri: uriOf(file) }, region: { startLine: line, startColumn: column } },
  };
}

/** From the working folder where that holds it, as code scanning expects. */
function uriOf(file: string): string {
  if (isAddress(file)) return new URL(file).href.replace(/[|^{}]/g, encodeURIComponent);
  const path = relative('.', file);
  if (path.startsWith('..') || isAbsolute(path)) return pathToFileURL(file).href;
  return (
    path
      .split(sep)
      .map((part) => encodeURIComponent(part.toWellFormed()))
      .join('/') || '.'
  );
}

/** A message takes braces for placeholders and brackets for links. */
function plain(text: string): string {
  return text.replace(/[{}]/g, '$&$&').replace(/[[\]]/g, '\\$&');
}
