import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { UiReplies } from '../../schema/protocol';
import type { Answer } from '../../schema/views';
import { REFUSAL_LABELS, STILL_OWED } from '../../text/labels';
import { Action } from '../action';
import { CanarySetUp } from '../canary-set-up';
import { Findings } from '../findings';
import { JobProgress } from '../job-progress';
import { Banner, Checks, VerdictBanner } from '../verdict';
import { Words } from '../words';
import { ProtectionRows, SiteChoice } from './protection';

export function PagePanel({ tabId, status, answer, protection }: { tabId: number } & UiReplies['status']): VNode {
  const isCanaryDown =
    status.kind === 'screened' &&
    status.report.coverage.some(({ tier, status }) => tier === 'canary' && status === 'failed');
  const isOwed = status.kind === 'screened' && status.canaryPending && status.report.verdict === 'PASS';
  return (
    <>
      {answer && <AnswerSection tabId={tabId} answer={answer} />}
      {answer && <h2 class="divider">The whole page</h2>}
      {status.kind === 'screening' && <Banner title="Screening…" />}
      {status.kind === 'unscreened' && (
        <Banner title="Not screened">
          <p class="sentence">{REFUSAL_LABELS[status.refusal]}</p>
        </Banner>
      )}
      {isOwed && (
        <Banner title="PASS so far">
          <p>{STILL_OWED}</p>
        </Banner>
      )}
      {status.kind === 'screened' && !isOwed && <VerdictBanner report={status.report} />}
      {status.kind === 'screened' && status.canaryPending && <JobProgress tabId={tabId} kind="page" />}
      {status.kind === 'screened' && (
        <Findings findings={status.report.findings} tabId={tabId} cutStatuses={protection?.cutStatuses} />
      )}
      {isCanaryDown && <CanarySetUp />}
      {protection && <ProtectionRows tabId={tabId} protection={protection} />}
      {protection && <SiteChoice tabId={tabId} siteMode={protection.siteMode} />}
      {status.kind === 'screened' && <Checks report={status.report} canaryPending={status.canaryPending} />}
      {status.kind !== 'unscreened' && (
        <div class="row actions">
          <Action look={answer?.held ? undefined : 'primary'} does={{ type: 'copy', tabId, scope: 'page' }}>
            Copy page
          </Action>
          <Action does={{ type: 'copy', tabId, scope: 'selection' }}>Copy selection</Action>
          <Action does={{ type: 'rescreen', tabId }}>Screen again</Action>
        </div>
      )}
    </>
  );
}

export function AnswerSection({
  tabId,
  answer: { title, lines, report, held, removed, isPending },
}: {
  tabId: number;
  answer: Answer;
}): VNode {
  const sentences = lines.map((line) => <p key={line}>{line}</p>);
  // The buttons that ask are at the foot of a long popup.
  useEffect(() => void scrollTo(0, 0), [title]);
  return (
    <section aria-label="Your last request">
      {report ? (
        <VerdictBanner report={report}>
          <p>
            <strong>{title}</strong>
          </p>
          {sentences}
        </VerdictBanner>
      ) : (
        <Banner title={title}>{sentences}</Banner>
      )}
      {isPending && <JobProgress tabId={tabId} kind="excerpt" />}
      {held && (
        <div class="row">
          <Action look="primary" does={{ type: 'release', tabId, how: 'cleaned' }}>
            Copy without the injection
          </Action>
          <Action does={{ type: 'release', tabId, how: 'anyway' }}>Copy anyway</Action>
        </div>
      )}
      {removed?.map((words) => (
        <blockquote key={words} dir="auto">
          <strong>Removed: </strong>
          <Words text={words} />
        </blockquote>
      ))}
      {report && <Findings findings={report.findings} />}
    </section>
  );
}
