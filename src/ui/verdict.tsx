import type { ComponentChildren, VNode } from 'preact';
import type { Coverage, Report, Verdict } from '../schema/report';
import { ADVICE, concealedNote, gapsIn, TIER_LABELS } from '../text/labels';

const SIGNS: Record<Verdict, string> = { PASS: '✓', FLAG: '⚑', BLOCK: '✕', DEGRADED: '?' };

export function Banner({
  tone = 'neutral',
  title,
  children,
}: {
  tone?: string;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class={`banner ${tone}`} role="status">
      <h2>
        {tone in SIGNS && <span aria-hidden="true">{SIGNS[tone as Verdict]} </span>}
        {title}
      </h2>
      {children}
    </div>
  );
}

export function VerdictBanner({
  report,
  children,
  forHidden = '"Hidden text" lists them, and a copy with screening leaves them out.',
}: {
  report: Report;
  children?: ComponentChildren;
  /** How to see the hidden passages, or to leave them out. */
  forHidden?: string;
}): VNode {
  return (
    <Banner tone={report.verdict} title={report.verdict}>
      {children ?? <p>{ADVICE[report.verdict]}</p>}
      {concealedNote(report, forHidden).map((note) => (
        <p key={note}>{note}</p>
      ))}
      {gapsIn(report).map((gap) => (
        <p key={gap} class="gap">
          {gap}
        </p>
      ))}
    </Banner>
  );
}

export function Checks({ report, canaryPending = false }: { report: Report; canaryPending?: boolean }): VNode {
  const shown = report.coverage
    .filter(({ tier, status }) => tier !== 'llm' || status !== 'skipped')
    .map((entry) => {
      const isPending = canaryPending && entry.tier === 'canary';
      return {
        name: TIER_LABELS[entry.tier],
        status: isPending ? 'pending' : entry.status,
        detail: isPending ? '' : detailOf(entry),
      };
    });
  const brief = shown.filter(({ name, status }) => status !== 'skipped' || name === TIER_LABELS.canary);
  return (
    <details>
      <summary>{brief.map(({ name, status }) => `${name} ${status}`).join(' · ')}</summary>
      <p>The score is {report.score} of 100.</p>
      <table>
        <tbody>
          {shown.map(({ name, status, detail }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{status}</td>
              <td>{detail}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}

function detailOf({ status, reason, characters, total, milliseconds }: Coverage): string {
  if (status !== 'ran' && status !== 'sampled') return reason ?? '';
  return `${characters.toLocaleString('en')} of ${total.toLocaleString('en')} characters, ${milliseconds} ms. ${reason ?? ''}`;
}
