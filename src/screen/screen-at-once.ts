import type { Rule } from '../rules/rule';
import type { ScoringSettings } from '../schema/settings';
import type { Source } from '../schema/source';
import { copyTest } from './copies';
import { cutsFor, type Judged } from './cuts/cuts';
import { toFindings } from './findings';
import { runAtOnce } from './pausable';
import { toReadings } from './readings';
import { toReport } from './report';
import { scoreSignals } from './score';
import type { Judgement } from './screen';
import { runKeywords } from './tiers/keywords';

/** The longest that a paste or a copy is kept waiting: time for about a million characters. */
const TIME_LIMIT_MS = 1000;

/** The keyword tier alone, for an event that must be answered before it returns. */
function screenAtOnce(source: Source, rules: readonly Rule[], settings: ScoringSettings): Judgement {
  const started = performance.now();
  const { readings, characters, total, gaps } = runAtOnce(toReadings(source.passages), started + TIME_LIMIT_MS / 2);
  const { signals, stoppedAt } = runAtOnce(runKeywords(readings, rules, settings), started + TIME_LIMIT_MS);
  const status = stoppedAt === undefined ? 'ran' : 'failed';
  const milliseconds = Math.round(performance.now() - started);
  const coverage = [{ tier: 'keywords', status, characters: stoppedAt ?? characters, total, milliseconds } as const];
  const { score, evidence } = scoreSignals(signals, copyTest(readings), settings);
  const parts = { score, findings: toFindings(evidence), coverage, gaps: [...source.gaps, ...gaps] };
  return { evidence, report: toReport(parts, settings) };
}

/** The same, with cuts that the rules and the text's own structure decide. */
export function judgeAtOnce(source: Source, rules: readonly Rule[], settings: ScoringSettings): Judged {
  const rescreen = (rest: Source): Judgement => screenAtOnce(rest, rules, settings);
  const judgement = rescreen(source);
  return {
    report: judgement.report,
    withhold: () => cutsFor(source, judgement, { rescreen }),
  };
}
