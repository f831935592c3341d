import type { VNode } from 'preact';
import type { Answer, TabStatus } from '../schema/views';
import { Findings } from './findings';
import { Banner, Checks, VerdictBanner } from './verdict';
import { askWorker } from './worker-link';

export function PagePanel({ tabId, status, answer }: { tabId: number; status: TabStatus; answer?: Answer }): VNode {
  const isCanaryDown =
    status.kind === 'screened' &&
    status.report.coverage.some(({ tier, status }) => tier === 'canary' && status === 'failed');
  return (
    <>
      {answer && <AnswerSection tabId={tabId} answer={answer} />}
      {answer && <h2 class="divider">The whole page</h2>}
      {status.kind === 'screening' && <Banner title="Screening…" />}
      {status.kind === 'unscreened' && (
        <Banner title="Not screened">
          <p class="sentence">{status.reason}</p>
        </Banner>
      )}
      {status.kind === 'screened' && (
        <>
          <VerdictBanner report={status.report} />
          {isCanaryDown && (
            <button type="button" onClick={() => askWorker({ type: 'useCanary', enabled: false })}>
              Use built-in checks only
            </button>
          )}
          <Findings findings={status.report.findings} tabId={tabId} />
          <Checks report={status.report} canaryPending={status.canaryPending} />
        </>
      )}
      {status.kind !== 'unscreened' && (
        <div class="row">
          <button type="button" onClick={() => askWorker({ type: 'copy', tabId, scope: 'page' })}>
            Copy page
          </button>
          <button type="button" onClick={() => askWorker({ type: 'copy', tabId, scope: 'selection' })}>
            Copy selection
          </button>
          <button type="button" onClick={() => askWorker({ type: 'rescreen', tabId })}>
            Screen again
          </button>
        </div>
      )}
    </>
  );
}

function AnswerSection({ tabId, answer: { title, lines, report, held } }: { tabId: number; answer: Answer }): VNode {
  const sentences = lines.map((line) => <p key={line}>{line}</p>);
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
      {held && (
        <div class="row">
          <button type="button" class="primary" onClick={() => askWorker({ type: 'release', tabId, how: 'cleaned' })}>
            Copy without the injection
          </button>
          <button type="button" onClick={() => askWorker({ type: 'release', tabId, how: 'anyway' })}>
            Copy anyway
          </button>
        </div>
      )}
      {report && <Findings findings={report.findings} />}
    </section>
  );
}
