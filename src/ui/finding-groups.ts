import type { Finding } from '../schema/report';
import { clusters } from '../text/spans';

/** Findings that share a stretch of one passage, shown as one quotation. */
interface FindingGroup {
  /** The heaviest. */
  lead: Finding;
  findings: Finding[];
  pieces: { text: string; marked: boolean }[];
  decoded?: string;
}

/** No wider than a finding's own context, which must fill the gaps. */
const MAX_GAP = 100;

/** Keeps the report's order: the worst group first. */
export function groupFindings(findings: readonly Finding[]): FindingGroup[] {
  const byPassage = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = `${finding.frame}:${finding.passage}`;
    byPassage.set(key, [...(byPassage.get(key) ?? []), finding]);
  }
  const position = (group: FindingGroup): number => findings.indexOf(group.lead);
  const groups = [...byPassage.values()]
    .flatMap((inPassage) =>
      clusters(
        inPassage.map((finding) => ({ ...finding.span, finding })).sort((a, b) => a.start - b.start),
        MAX_GAP,
      ),
    )
    .map((cluster) => toGroup(cluster.map(({ finding }) => finding)))
    .sort((a, b) => position(a) - position(b));
  // A passage is read anew at each tick of a counter in it, and still holds the same injection.
  const isSame = ({ lead: a }: FindingGroup, { lead: b }: FindingGroup): boolean =>
    a.frame !== undefined &&
    a.frame === b.frame &&
    !a.page &&
    a.where === b.where &&
    a.fingerprints[0] === b.fingerprints[0];
  return groups.filter(
    (group) => !groups.some((later) => later.lead.passage > group.lead.passage && isSame(group, later)),
  );
}

function toGroup(inOrder: Finding[]): FindingGroup {
  const pieces: FindingGroup['pieces'] = [];
  let end: number | undefined;
  let after = '';
  for (const finding of inOrder) {
    const { span, before, text } = finding;
    if (end !== undefined && span.end <= end) continue;
    const gap = end === undefined ? undefined : span.start - end;
    const lead = gap === undefined ? fromWordStart(before, span.start) : before.slice(before.length - Math.max(0, gap));
    const marked = text.slice(Math.max(0, -(gap ?? 0)));
    // A run of invisible characters is one chip, and must not be cut between two pieces.
    const last = pieces.at(-1);
    if (last && lead === '') last.text += marked;
    else pieces.push({ text: lead, marked: false }, { text: marked, marked: true });
    end = span.end;
    after = finding.after;
  }
  pieces.push({ text: toWordEnd(after), marked: false });
  const findings = inOrder.toSorted((a, b) => b.weight - a.weight);
  const decoded = findings.find((finding) => finding.decoded)?.decoded;
  return { lead: findings[0] as Finding, findings, pieces, decoded };
}

function fromWordStart(before: string, offset: number): string {
  return before.length < offset ? `…${before.slice(-60).replace(/^\S*/, '').toWellFormed()}` : before;
}

function toWordEnd(after: string): string {
  return after.length > 100 ? `${after.slice(0, 80).replace(/ \S*$/, '').toWellFormed()} …` : after;
}
