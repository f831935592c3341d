import { TIERS } from '../schema/alarm';
import type { Coverage, Finding, Report, Verdict } from '../schema/report';
import type { ScoringSettings } from '../schema/settings';
import { gapLabel } from '../text/labels';

export const FLAG_SCORE = 30;
export const MAX_FINDINGS = 100;

const WORST_FIRST: readonly Coverage['status'][] = ['failed', 'sampled', 'ran', 'skipped', 'off'];

export function flagScore(settings: ScoringSettings): number {
  return Math.min(FLAG_SCORE, settings.risk_threshold);
}

type Parts = Pick<Report, 'score' | 'profile' | 'origin' | 'concealed' | 'findings' | 'coverage' | 'gaps'>;

export function toReport(parts: Parts, settings: ScoringSettings): Report {
  const { score, profile, origin, findings, concealed, coverage } = parts;
  const gaps = new Map(parts.gaps.map((gap) => [gapLabel(gap), gap]));
  const verdict = verdictOf(parts, settings);
  const unread = { gaps: [...gaps.values()], unread: [...gaps.keys()] };
  return { version: 1, verdict, score, profile, origin, findings, concealed, coverage, ...unread };
}

export function findingKey({ frame, passage, rule, span }: Finding): string {
  return `${frame}:${passage}:${rule}:${span.start}`;
}

/** A finding outranks a failure. */
function verdictOf({ score, coverage, gaps }: Parts, settings: ScoringSettings): Verdict {
  if (score >= settings.risk_threshold) return 'BLOCK';
  if (score >= flagScore(settings)) return 'FLAG';
  return gaps.length > 0 || coverage.some((tier) => tier.status === 'failed') ? 'DEGRADED' : 'PASS';
}

/** One report for several parts of one source, such as the frames of a tab. */
export function mergeReports(reports: readonly Report[], settings: ScoringSettings): Report {
  const worstFirst = reports.toSorted((a, b) => b.score - a.score);
  const findings = new Map(
    worstFirst.flatMap((report) => report.findings).map((finding) => [findingKey(finding), finding]),
  );
  const all = reports.flatMap((report) => report.coverage);
  const concealed = (field: keyof Report['concealed']): number =>
    reports.reduce((sum, report) => sum + report.concealed[field], 0);
  return toReport(
    {
      score: worstFirst[0]?.score ?? 0,
      profile: worstFirst[0]?.profile ?? 'browsing',
      origin: worstFirst[0]?.origin ?? 'outside',
      concealed: { passages: concealed('passages'), characters: concealed('characters') },
      findings: [...findings.values()].slice(0, MAX_FINDINGS),
      coverage: TIERS.flatMap((tier) => mergeCoverage(all.filter((entry) => entry.tier === tier))),
      gaps: reports.flatMap((report) => report.gaps),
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
