import type { Report } from '../schema/report';
import { clusters, hull } from '../text/spans';
import { paragraphAround } from '../text/split';
import { isAlarm } from './report';

/** A report lists a bounded number of findings, so a text full of injections takes several rounds. */
const MAX_ROUNDS = 5;

interface Cleaned {
  text: string;
  paragraphs: number;
  /** The report on what remains. */
  report: Report;
}

/** Takes out every paragraph that holds a finding, since cutting only the trigger would leave the order standing. */
export async function removeInjections(
  text: string,
  report: Report,
  rescreen: (text: string) => Promise<Report>,
  marker = '',
): Promise<Cleaned> {
  const cleaned: Cleaned = { text, report, paragraphs: 0 };
  for (let round = 0; round < MAX_ROUNDS && isAlarm(cleaned.report.verdict); round++) {
    const spans = cleaned.report.findings.map((finding) => paragraphAround(cleaned.text, finding.span));
    const cuts = clusters(
      spans.sort((a, b) => a.start - b.start),
      0,
    ).map(hull);
    for (const { start, end } of cuts.reverse()) {
      const rest = cleaned.text.slice(end);
      cleaned.text = cleaned.text.slice(0, start) + (marker ? marker + rest : rest.replace(/^\s*\n/, ''));
    }
    cleaned.text = cleaned.text.trimEnd();
    cleaned.paragraphs += cuts.length;
    cleaned.report = await rescreen(cleaned.text);
  }
  return cleaned;
}
