import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Answer, ContextCheckView } from '../../schema/views';
import { counted } from '../../text/labels';
import { Action } from '../action';
import { askWorker, useWorker } from '../ask-worker';
import { Banner } from '../verdict';
import { Words } from '../words';
import { AnswerSection } from './page-panel';

export function ContextPanel({ tabId, answer }: { tabId: number; answer?: Answer }): VNode {
  const { value: check } = useWorker({ type: 'contextCheck' }, 'session');
  const [hasAsked, setAsked] = useState(false);
  const start = (): Promise<unknown> => {
    setAsked(true);
    return askWorker({ type: 'copy', tabId, scope: 'either', checksContext: true });
  };
  if (check)
    return (
      <>
        <p class="muted">
          This check is of your copy from{' '}
          <strong>
            <Words text={check.source} />
          </strong>
          {check.tabId !== tabId && ', in another tab'}.{' '}
          {check.tabId !== tabId && (
            <Action look="link" does={start}>
              Check this page instead
            </Action>
          )}
        </p>
        <Check key={`${check.part} ${check.parts} ${check.tabId}`} check={check} onEnd={() => setAsked(false)} />
      </>
    );
  return (
    <>
      <h2>Did your agent read all of it?</h2>
      <p>
        Agents drop parts of a long text without saying so. This copies the selection, or the page, with markers spread
        through it and a request to list them.
      </p>
      <div class="row">
        <Action look="primary" does={start}>
          Copy with context check
        </Action>
      </div>
      {hasAsked && answer && <AnswerSection tabId={tabId} answer={answer} />}
    </>
  );
}

function Check({ check, onEnd }: { check: ContextCheckView; onEnd(): void }): VNode {
  const [reply, setReply] = useState('');
  const { part, parts, characters, copied, lost, offersSplit } = check;
  const step = (name: 'marked' | 'clean' | 'split' | 'next' | 'end') => async (): Promise<void> => {
    await askWorker({ type: 'stepContextCheck', step: name });
    setReply('');
    if (name === 'end') onEnd();
  };
  const submit = async (): Promise<void> => {
    if (reply.trim() === '') throw new Error("Paste the agent's reply first.");
    await askWorker({ type: 'checkReply', reply });
  };
  const isRead = lost?.length === 0;
  return (
    <>
      <h2>
        {parts > 1 ? `Part ${part} of ${parts}` : 'The whole text'}, {counted(characters, 'character')}
      </h2>
      {copied === 'clean' && (
        <Banner title="The clean text is on the clipboard">
          <p>It has no markers.</p>
        </Banner>
      )}
      {copied === 'marked' && isRead && (
        <Banner tone="PASS" title="It read everything">
          <p>Every marker came back.</p>
        </Banner>
      )}
      {copied === 'marked' && lost && !isRead && (
        <Banner tone="FLAG" title="It lost part of the text">
          <p>The markers from {new Intl.ListFormat('en').format(lost)} did not come back.</p>
        </Banner>
      )}
      {copied === 'marked' && !isRead && (
        <>
          <p>The marked text was copied. Paste it to your agent, then paste its reply here.</p>
          <label for="reply">The agent's reply</label>
          <textarea
            id="reply"
            rows={4}
            spellcheck={false}
            value={reply}
            onInput={(event) => setReply(event.currentTarget.value)}
          />
        </>
      )}
      <div class="row">
        {copied === 'marked' && !isRead && (
          <Action look="primary" does={submit}>
            Check the reply
          </Action>
        )}
        {copied === 'marked' && !isRead && <Action does={step('marked')}>Copy it again</Action>}
        {offersSplit && <Action does={step('split')}>Copy in smaller parts</Action>}
        {lost && (
          <Action look={isRead && copied === 'marked' ? 'primary' : undefined} does={step('clean')}>
            Copy the clean text
          </Action>
        )}
        {lost && part < parts && <Action does={step('next')}>Copy the next part</Action>}
        <Action does={step('end')}>Done</Action>
      </div>
    </>
  );
}
