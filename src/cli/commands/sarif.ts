import { isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { version } from '../../../package.json';
import type { Finding } from '../../schema/report';
import { gapsIn, placeLabel } from '../../text/labels';
import { isAddress } from './address';
import type { FileResult } from './screen-folder';

const HELP =
  'Read the text at this place. If it was planted for an AI agent, remove it and find out who added it. If it is harmless, such as a test or an example, record it with "page-canary screen --write-baseline FILE", or leave its file out with --exclude.';
/** In the middle of each of code scanning's bands. */
const SECURITY_SEVERITIES: Record<Finding['severity'], string> = {
  low: '2.0',
  medium: '5.5',
  high: '8.0',
  critical: '9.5',
};

/** SARIF 2.1.0. It never repeats a finding's words: an agent may be the one that reads it. */
export function asSarif(results: readonly FileResult[]): object {
  const found = results.flatMap((result) =>
    'report' in result ? result.report.findings.map((finding) => ({ ...result, finding })) : [],
  );
  const rules = new Map(found.map(({ finding }) => [finding.rule, finding]));
  // The same sentence may stand in a file several times.
  const counts = new Map<string, number>();
  const fingerprintOf = (file: string, { rule, fingerprints }: Finding): string => {
    const hash = fingerprints[0]?.slice(0, 16) ?? '0';
    const key = `${file} ${rule} ${hash}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${hash}:${counts.get(key)}`;
  };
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
            rules: [...rules.values()].map(ruleOf),
          },
        },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results: found.map(({ file, report, finding }) => ({
          ruleId: finding.rule,
          level: report.verdict === 'BLOCK' ? 'error' : 'warning',
          message: {
            text: plain(
              `${finding.description}. ${placeLabel(finding)}${finding.page ? `, page ${finding.page}` : ''}${isAddress(file) ? `, at ${new URL(file).origin}` : ''}.`,
            ),
          },
          locations: [locationOf(file, finding)],
          partialFingerprints: { primaryLocationLineHash: fingerprintOf(file, finding) },
        })),
      },
    ],
  };
}

function ruleOf({ rule: id, description, category, severity }: Finding): object {
  const summary = description || id;
  return {
    id,
    name: id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary}. An AI agent that reads this text may follow it in place of its user.` },
    help: { text: HELP },
    defaultConfiguration: { level: /high|critical/.test(severity) ? 'error' : 'warning' },
    properties: { tags: [...new Set(['security', category])], 'security-severity': SECURITY_SEVERITIES[severity] },
  };
}

function locationOf(file: string, { line = 1, column = 1, text = '' }: Partial<Finding> = {}): object {
  const endColumn = column + (text.split(/[\r\n]/)[0]?.length ?? 0);
  return {
    physicalLocation: {
      artifactLocation: { uri: uriOf(file) },
      region: { startLine: line, startColumn: column, endLine: line, endColumn },
    },
  };
}

/** From the working folder where that holds it. Code scanning rejects a whole log with one web address, so that becomes a path. */
function uriOf(file: string): string {
  const path = isAddress(file) ? join('web', new URL(file).host, new URL(file).pathname) : relative('.', file);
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
