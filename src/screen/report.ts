import { type Coverage, type Finding, type Report, tierSchema, type Verdict } from '../schema/report';
import type { ScoringSettings } from '../schema/settings';

export const FLAG_SCORE = 30;
export const MAX_FINDINGS = 100;

const WORST_FIRST: readonly Coverage['status'][] = ['failed', 'sampled', 'ran', 'skipped', 'off'];

export function flagScore(settings: ScoringSettings): number {
  return Math.min(FLAG_SCORE, settings.risk_threshold);
}

export function isAlarm(verdict: Verdict): boolean {
  return verdict === 'FLAG' || verdict === 'BLOCK';
}

export function toReport(parts: Omit<Report, 'version' | 'verdict'>, settings: ScoringSettings): Report {
  const { score, findings, coverage, unread } = parts;
  return { version: 1, verdict: verdictOf(parts, settings), score, findings, coverage, unread };
}

/** A finding outranks a failure. */
function verdictOf(
  { score, coverage, unread }: Omit<Report, 'version' | 'verdict'>,
  settings: ScoringSettings,
): Verdict {
  if (score >= settings.risk_threshold) return 'BLOCK';
  if (score >= flagScore(settings)) return 'FLAG';
  return unread.length > 0 || coverage.some((tier) => tier.status === 'failed') ? 'DEGRADED' : 'PASS';
}

/** One report for several parts of one source, such as the frames of a tab. */
export function mergeReports(reports: readonly Report[], settings: ScoringSettings): Report {
  const worstFirst = reports.toSorted((a, b) => b.score - a.score);
  const key = ({ frame, passage, rule, span }: Finding): string => `${frame}:${passage}:${rule}:${span.start}`;
  const findings = new Map(worstFirst.flatMap((report) => report.findings).map((finding) => [key(finding), finding]));
  const all = reports.flatMap((report) => report.coverage);
  return toReport(
    {
      score: worstFirst[0]?.score ?? 0,
      findings: [...findings.values()].slice(0, MAX_FINDINGS),
      coverage: tierSchema.options.flatMap((tier) => mergeCoverage(all.filter((entry) => entry.tier === tier))),
      unread: [...new Set(reports.flatMap((report) => report.unread))],
    },
    settings,
  );
}

function mergeCoverage(entries: Coverage[]): Coverage[] {
  const [worst] = entries.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const sum = (field: 'characters' | 'total' | 'milliseconds'): number =>
    entries.reduce((total, entry) => total + entry[field], 0);
  return worst
    ? [{ ...worst, characters: sum('characters'), total: sum('total'), milliseconds: sum('milliseconds') }]
    : [];
}
