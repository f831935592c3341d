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
  timeout: 'Ollama took too long',
  garbled: 'That address is not Ollama',
  cloud: 'This model runs in the cloud',
};
const OUTCOMES: Record<SelfTestStep['outcome'], string> = { passed: 'PASS', weak: 'FLAG', failed: 'BLOCK' };

export function CanarySetUp(): VNode {
  const { value: state, error, reload } = useWorker({ type: 'canaryState' }, 'local');
  const [steps, setSteps] = useState<SelfTestStep[]>();
  const [failure, setFailure] = useState<string>();
  // The job belongs to the worker, and may have been started before this page was opened.
  const { value: job } = useWorker({ type: 'job', tabId: -1, kind: 'set-up' }, POLL_MS);
  const isWorking = job !== undefined;
  useEffect(() => (isWorking ? reload : undefined), [isWorking]);
  const work = (start: () => Promise<unknown>) => (): Promise<unknown> => {
    setSteps(undefined);
    setFailure(undefined);
    // The button that started it is gone by the time that it fails.
    return start().catch(({ message }: Error) => setFailure(message));
  };
  const selfTest = work(() => askWorker({ type: 'selfTest' }).then(setSteps));
  const pull = work(() => askWorker({ type: 'pull' }).finally(reload));
  const switchTo = (enable_canary: boolean) => ({ type: 'changeSettings', changes: { enable_canary } }) as const;
  const isMissing = state?.problem?.kind === 'missing';
  return (
    <>
      <p>
        The rules and the detector are built in and need no set-up. The canary is a second opinion: a small model in{' '}
        <a href="https://ollama.com">Ollama</a>, on this computer, that shows what a text does to an AI.
      </p>
      {state ? <StateBanner state={state} /> : <Banner title={error ?? 'Looking for Ollama…'} />}
      {state?.enabled && state.models.length > 0 && <ModelChoice state={state} onChange={() => setSteps(undefined)} />}
      <div class="row">
        {isMissing && !isWorking && (
          <Action look="primary" does={pull}>
            Download {state.model}
          </Action>
        )}
        {state?.enabled && !state.problem && !isWorking && (
          <Action look="primary" does={selfTest}>
            Run the self-test
          </Action>
        )}
        {state?.enabled === false ? (
          <Action does={switchTo(true)}>Switch the canary on</Action>
        ) : (
          <Action look={state?.problem && !isMissing ? 'primary' : undefined} does={switchTo(false)}>
            Use built-in checks only
          </Action>
        )}
        {state?.problem && <Action does={async () => reload()}>Check again</Action>}
      </div>
      <Fault message={failure} />
      {isWorking && <JobProgress kind="set-up" />}
      {steps && (
        <dl aria-label="Self-test">
          {steps.map(({ name, outcome, detail }) => (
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
      <Banner title="Built-in checks only">
        <p>You are set. Clean pages show PASS.</p>
      </Banner>
    );
  if (!problem) {
    return (
      <Banner title="The canary is ready">
        <p>Ollama has loaded {model}.</p>
        {isRemote && <p>It runs on another machine, so the text that it reads leaves this one.</p>}
      </Banner>
    );
  }
  return (
    <Banner title={PROBLEMS[problem.kind] ?? 'The canary is not answering'}>
      <p>{problem.message}</p>
      {problem.kind === 'unreachable' && <p>If it runs at another address, set that in the options.</p>}
      <p>Until the canary answers or you switch it off, clean pages show DEGRADED.</p>
    </Banner>
  );
}

function ModelChoice({ state: { model, models }, onChange }: { state: CanaryState; onChange(): void }): VNode {
  const current = models.find(({ name }) => name === model || name === `${model}:latest`);
  const choose = (chosen: string): void => {
    onChange();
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
