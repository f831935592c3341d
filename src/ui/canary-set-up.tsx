import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CanaryState, SelfTestStep } from '../schema/views';
import { Action, Fault } from './action';
import { askWorker, useWorker } from './ask-worker';
import { JobProgress, POLL_MS } from './job-progress';
import { Banner } from './verdict';

const PROBLEMS: Record<string, string> = {
  unreachable: 'Ollama is not running',
  elsewhere: 'Nothing answers at that address',
  stalled: 'Ollama has stalled',
  refused: 'Ollama refused this extension',
  missing: 'The model is not downloaded yet',
  busy: 'Ollama is busy',
  timeout: 'The model does not answer in time',
  garbled: 'That address is not Ollama',
  cloud: 'This model runs in the cloud',
  'self-test': 'The canary failed its self-test',
};
const OUTCOMES: Record<SelfTestStep['outcome'], string> = { passed: 'PASS', weak: 'FLAG', failed: 'BLOCK' };

const OLLAMA = (
  <a href="https://ollama.com" target="_blank" rel="noopener">
    Ollama
  </a>
);

/** What is on, and the next step. The first-run page, the options and the popup all show this. */
export function CanarySetUp(): VNode {
  const { value, error, isLoading, reload } = useWorker({ type: 'canaryState' }, 'settings');
  const state = isLoading ? undefined : value;
  const [failure, setFailure] = useState<string>();
  // The job belongs to the worker, and may have been started before this page was opened.
  const isWorking = useWorker({ type: 'job', tabId: -1, kind: 'set-up' }, POLL_MS).value !== undefined;
  useEffect(() => (isWorking ? reload : undefined), [isWorking]);
  // The canary may have failed on a page while the person was away from this one.
  useEffect(() => {
    const onReturn = (): void => void (document.hidden || reload());
    document.addEventListener('visibilitychange', onReturn);
    return () => document.removeEventListener('visibilitychange', onReturn);
  }, []);
  const work = (type: 'selfTest' | 'pull') => (): Promise<unknown> => {
    setFailure(undefined);
    // The button that started it is gone by the time that it fails.
    return askWorker({ type })
      .catch(({ message }: Error) => setFailure(message))
      .finally(reload);
  };
  const switchTo = (enable_canary: boolean) => ({ type: 'changeSettings', changes: { enable_canary } }) as const;
  const kind = state?.problem?.kind;
  return (
    <>
      {state ? <StateBanner state={state} /> : <Banner title={error ?? 'Checking the canary…'} />}
      <div class="row">
        {kind === 'missing' && !isWorking && (
          <Action look="primary" does={work('pull')}>
            Download {state?.model}
          </Action>
        )}
        {kind && kind !== 'self-test' && <Action does={async () => reload()}>Check again</Action>}
        {state?.enabled && (!kind || kind === 'self-test') && !isWorking && (
          <Action does={work('selfTest')}>Run the self-test</Action>
        )}
        {state?.enabled === false && <Action does={switchTo(true)}>Add the canary</Action>}
        {state?.enabled !== false && <Action does={switchTo(false)}>Use built-in checks only</Action>}
        {value?.enabled && value.models.length > 0 && <ModelChoice state={value} />}
      </div>
      <Fault message={failure} />
      {isWorking && <JobProgress kind="set-up" />}
      {state?.steps && !isWorking && (
        <dl aria-label="Self-test">
          {state.steps.map(({ name, outcome, detail }) => (
            <div key={name}>
              <dt class={`pill ${OUTCOMES[outcome]}`}>{outcome}</dt>
              <dd>
                <strong>{name}.</strong> {detail}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}

function StateBanner({ state: { enabled, model, problem, isRemote } }: { state: CanaryState }): VNode {
  if (!enabled)
    return (
      <Banner tone="good" title="The built-in checks are on">
        <p>You need nothing more. For a second opinion from a small AI model, install {OLLAMA} and add the canary.</p>
      </Banner>
    );
  if (!problem)
    return (
      <Banner tone="good" title="The built-in checks and the canary are on">
        <p>
          The canary is {model}, a small AI model that shows what a text does to an AI.{' '}
          {isRemote
            ? 'It runs on another machine, so the text that it reads leaves this one.'
            : 'It runs on this computer.'}
        </p>
      </Banner>
    );
  return (
    <Banner tone="trouble" title={PROBLEMS[problem.kind] ?? 'The canary is not answering'}>
      <p>
        {problem.message} {problem.kind === 'unreachable' && <>If you do not have it yet, get {OLLAMA}.</>}
      </p>
      <p>The built-in checks still work. Until the canary answers or you switch it off, clean pages show DEGRADED.</p>
    </Banner>
  );
}

function ModelChoice({ state: { model, models } }: { state: CanaryState }): VNode {
  const current = models.find(({ name }) => name === model || name === `${model}:latest`);
  const choose = (chosen: string): void => {
    void askWorker({ type: 'changeSettings', changes: { model: chosen } });
  };
  return (
    <label class="row">
      Model
      <select value={current?.name ?? model} onChange={(event) => choose(event.currentTarget.value)}>
        {!current && <option value={model}>{model} (not downloaded)</option>}
        {models.map(({ name, isCloud }) => (
          <option key={name} value={name}>
            {name}
            {isCloud && ' (cloud: text leaves this machine)'}
          </option>
        ))}
      </select>
    </label>
  );
}
