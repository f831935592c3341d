import type { Rule } from '../rules/rule';
import type { Passage } from '../schema/passage';
import type { Report } from '../schema/report';
import type { ScoringSettings } from '../schema/settings';
import { runKeywords } from './keyword-tier';
import { toReport } from './report';
import { scoreSignals } from './score';
import { toSheets } from './sheets';
import { runAtOnce } from './steps';

/** The longest that a paste or a copy is kept waiting: time for about a million characters. */
const TIME_LIMIT_MS = 1000;

/** The keyword tier alone, for an event that must be answered before it returns. */
export function screenAtOnce(passages: readonly Passage[], rules: readonly Rule[], settings: ScoringSettings): Report {
  const started = performance.now();
  const { sheets, characters, total, unread } = runAtOnce(toSheets(passages), started + TIME_LIMIT_MS / 2);
  const { signals, stoppedAt } = runAtOnce(runKeywords(sheets, rules, settings), started + TIME_LIMIT_MS);
  const status = stoppedAt === undefined ? 'ran' : 'failed';
  const milliseconds = Math.round(performance.now() - started);
  const coverage = [{ tier: 'keywords', status, characters: stoppedAt ?? characters, total, milliseconds } as const];
  return toReport({ ...scoreSignals(signals, sheets, settings), coverage, unread }, settings);
}
