import { styleText } from 'node:util';
import type { Report, Verdict } from '../schema/report';
import { ADVICE, concealedNote, gapsIn, placeLabel, TIER_LABELS } from '../text/labels';

export const EXIT_CODES: Record<Verdict | 'error', number> = { PASS: 0, FLAG: 1, BLOCK: 2, error: 3, DEGRADED: 4 };

const COLOURS = { PASS: 'green', FLAG: 'yellow', BLOCK: 'red', DEGRADED: 'cyan' } as const;
const HIDDEN_REMEDY = 'For a document, --redact prints only what a person sees. For a page, the extension lists them.';
const PROGRESS_AFTER_MS = 2000;
const PROGRESS_EVERY_MS = { terminal: 200, log: 5000 };

/** Control and invisible characters from the input must not reach a terminal raw. The escapes are valid in JSON too. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (character) =>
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
    `  ${finding.description} (${finding.rule}; ${[finding.path, !finding.line && finding.where, finding.heading && `under "${finding.heading}"`, finding.precededBy && `after "${finding.precededBy}"`, finding.page && !finding.where.endsWith(`page ${finding.page}`) && `page ${finding.page}`, finding.line && `line ${finding.line}:${finding.column}`, placeLabel(finding)].filter(Boolean).join('; ')})`,
    `    ${(finding.decoded ?? finding.text).replace(/\s+/g, ' ')}`,
  ]);
  // A verdict must not hide that a tier read only a part, left rules undecided, or sent the text away.
  const asides = report.coverage.flatMap(({ tier, status, cause, isRemote, reason = '' }) =>
    status === 'sampled' || (status !== 'failed' && (cause === 'undecided' || isRemote))
      ? `${TIER_LABELS[tier]}${status === 'sampled' ? ', in part' : ''}: ${reason}`
      : [],
  );
  const hidden = concealedNote(report, HIDDEN_REMEDY);
  const remarks = [
    ...gapsIn(report).map((gap) => `Not checked. ${gap}`),
    ...hidden,
    ...(report.notes ?? []),
    ...asides,
  ];
  const lines = [...findings, ...remarks.map((remark) => `  ${remark}`)].map(printable);
  const advice = ADVICE[report.verdict];
  return [`${coloured(report.verdict)} ${report.score}/100. ${advice}`, ...lines].join('\n');
}

export function coloured(verdict: Verdict): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(['bold', COLOURS[verdict]], verdict) : verdict;
}

export function complain(error: unknown): void {
  clearProgress();
  console.error(`page-canary: ${printable(error instanceof Error ? error.message : String(error))}`);
}

let nextProgressAt = PROGRESS_AFTER_MS;

/** Says nothing during a short run. */
export function showProgress(text: string): void {
  if (performance.now() < nextProgressAt) return;
  const { isTTY } = process.stderr;
  nextProgressAt = performance.now() + PROGRESS_EVERY_MS[isTTY ? 'terminal' : 'log'];
  clearProgress();
  process.stderr.write(isTTY ? printable(text) : `${printable(text)}\n`);
}

export function print(text: string): void {
  clearProgress();
  console.log(text);
}

function clearProgress(): void {
  if (process.stderr.isTTY && nextProgressAt > PROGRESS_AFTER_MS) process.stderr.write('\r\x1b[K');
}
