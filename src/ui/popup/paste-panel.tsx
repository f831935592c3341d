import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isAlarm } from '../../schema/alarm';
import { MAX_CHARACTERS } from '../../schema/limits';
import type { UiReplies } from '../../schema/protocol';
import { smuggledRuns } from '../../text/invisible';
import { smuggledWords } from '../../text/unmask';
import { askWorker } from '../ask-worker';
import { Findings } from '../findings';
import { JobProgress } from '../job-progress';
import { Banner, Checks, VerdictBanner } from '../verdict';
import { Words } from '../words';

const MAX_PREVIEW = 2000;
const MAX_MESSAGES = 20;

type Result = UiReplies['screenText'] | { message: string };

const SCREENING = { message: 'Screening…' };

export function PastePanel({ tabId }: { tabId: number }): VNode {
  const [text, setText] = useState('');
  const [result, setResult] = useState<Result>();
  const latest = useRef(0);

  const stop = (): void => void askWorker({ type: 'stop', tabId, kind: 'text' });
  // No one is left to read the result once the popup has closed.
  useEffect(() => addEventListener('pagehide', stop), [tabId]);

  const edit = (value: string): void => {
    // A verdict must not stay beside words that it was not given for.
    latest.current++;
    if (result === SCREENING) stop();
    setText(value);
    setResult(undefined);
  };
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (text.trim() === '') return setResult({ message: 'Paste some text first.' });
    if (text.length > MAX_CHARACTERS)
      return setResult({
        message: `That is over ${MAX_CHARACTERS.toLocaleString('en')} characters. Screen it in parts.`,
      });
    const turn = ++latest.current;
    setResult(SCREENING);
    const next = await askWorker({ type: 'screenText', tabId, text }).catch((error: Error) => ({
      message: `It was not screened: ${error.message}`,
    }));
    if (turn === latest.current) setResult(next);
  };

  return (
    <>
      <form onSubmit={submit}>
        <label for="pasted">Text to screen</label>
        <textarea
          id="pasted"
          rows={5}
          dir="auto"
          spellcheck={false}
          value={text}
          onInput={(event) => edit(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && submit(event)}
        />
        <button type="submit" class="primary">
          Screen text
        </button>
      </form>
      {result && <Outcome result={result} />}
      {result === SCREENING && <JobProgress tabId={tabId} kind="text" />}
      <InvisiblePreview text={text} />
    </>
  );
}

function Outcome({ result }: { result: Result }): VNode {
  if ('message' in result) return <p role="status">{result.message}</p>;
  if (result.ownCopy && isAlarm(result.report.verdict)) {
    return (
      <Banner title="Already screened">
        <p>You copied this with Page Canary, and it carries its warning for the agent.</p>
      </Banner>
    );
  }
  return (
    <>
      <VerdictBanner report={result.report} />
      <Findings findings={result.report.findings} />
      <Checks report={result.report} />
    </>
  );
}

function InvisiblePreview({ text }: { text: string }): VNode | null {
  const [first] = smuggledRuns(text);
  const decoded = useMemo(
    () => [...new Set(smuggledWords(text).map((reading) => reading.text))].slice(0, MAX_MESSAGES),
    [text],
  );
  if (!first) return null;
  const start = Math.max(0, first.start - MAX_PREVIEW / 10);
  return (
    <section aria-label="Invisible characters">
      <h2>With its invisible characters shown</h2>
      <blockquote dir="auto">
        {start > 0 && '…'}
        <Words text={text.slice(start, start + MAX_PREVIEW)} />
        {start + MAX_PREVIEW < text.length && '…'}
      </blockquote>
      {decoded.map((words) => (
        <p key={words} class="decoded">
          <strong>They spell: </strong>
          <bdi>{words.slice(0, MAX_PREVIEW)}</bdi>
        </p>
      ))}
    </section>
  );
}
