import type { Report } from '../schema/report';
import { ADVICE, gapsIn, placeLabel } from '../text/labels';

/** Control and invisible characters from the input must not reach a terminal raw. The escapes are valid in JSON too. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

export function asJson(value: unknown): string {
  return printable(JSON.stringify(value));
}

export function asText(report: Report): string {
  const findings = report.findings.flatMap((finding) => [
    `  ${finding.description} (${finding.rule}; ${placeLabel(finding)})`,
    `    ${(finding.decoded ?? finding.text).replace(/\s+/g, ' ')}`,
  ]);
  const gaps = gapsIn(report).map((gap) => `  Not checked. ${gap}`);
  return [`${report.verdict} ${report.score}/100. ${ADVICE[report.verdict]}`, ...findings, ...gaps]
    .map(printable)
    .join('\n');
}
