import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Protection } from '../../schema/views';
import { counted } from '../../text/labels';
import { Action, Fault } from '../action';
import { askWorker, useWorker } from '../ask-worker';
import { Place } from '../findings';
import { Words } from '../words';

export function ProtectionRows({ tabId, protection }: { tabId: number; protection: Protection }): VNode {
  const { gatedUntil, isShieldLifted, isAgentSite, isProtected, siteMode, dismissed } = protection;
  const cutStatuses = Object.values(protection.cutStatuses).flatMap((byPassage) => Object.values(byPassage));
  const blanked = cutStatuses.filter((status) => status === 'blanked').length;
  return (
    <>
      {cutStatuses.length > 0 && (
        <div class="measure">
          <p>
            <strong>Shield.</strong>{' '}
            {blanked > 0
              ? `${counted(blanked, 'passage')} taken out of the page, and so kept from agents. `
              : 'Nothing was taken out of the page. '}
            {blanked < cutStatuses.length &&
              `An agent can still read ${counted(cutStatuses.length - blanked, 'passage')}.`}
          </p>
          <Action look="link" does={{ type: 'shield', tabId, on: false }}>
            {blanked > 0 ? 'Restore the page' : 'Remove the marks'}
          </Action>
        </div>
      )}
      {protection.isFixed && (
        <div class="measure">
          <p>
            <strong>No shield.</strong> The PDF viewer cannot be changed, so an agent that opens this file reads all of
            it.
          </p>
          <Action does={{ type: 'copy', tabId, scope: 'page' }}>Copy the clean text</Action>
        </div>
      )}
      {blanked > 0 && <Withheld tabId={tabId} />}
      {isShieldLifted && (
        <div class="measure">
          <p>
            <strong>Shield lifted.</strong> An agent can read all of this page.
          </p>
          <Action does={{ type: 'shield', tabId, on: true }}>Shield again</Action>
        </div>
      )}
      {gatedUntil && <Gate tabId={tabId} until={gatedUntil} />}
      {dismissed > 0 && (
        <p class="muted">
          <strong>Not an injection.</strong> You dismissed {counted(dismissed, 'finding')} here. The same words among
          the same neighbours stay quiet on every site, even if numbers and dates in or beside them change.{' '}
          <a href="/options.html#Rules" target="_blank" rel="noopener">
            Undo in the options
          </a>
        </p>
      )}
      {isAgentSite && siteMode !== 'paused' && (
        <p class="muted">
          This is an agent's site: what you paste here is screened.{' '}
          {isProtected
            ? "This page is a shared one, and is shielded as anyone else's text."
            : 'The page is left as it is.'}
        </p>
      )}
    </>
  );
}

function Withheld({ tabId }: { tabId: number }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>The words behind the shield</summary>
      {isOpen && <WithheldWords tabId={tabId} />}
    </details>
  );
}

function WithheldWords({ tabId }: { tabId: number }): VNode {
  const { value = [] } = useWorker({ type: 'withheld', tabId });
  return (
    <ul class="cards" aria-label="Withheld text">
      {value.map((passage) => (
        <li key={`${passage.frame}:${passage.id}`}>
          <p class="place">
            <Place place={passage} />
            <Action
              look="link"
              does={{ type: 'dismiss', tabId, words: passage.text, fingerprints: passage.fingerprints }}
            >
              Not an injection
            </Action>
          </p>
          <blockquote dir="auto">
            <Words text={passage.text} />
          </blockquote>
        </li>
      ))}
    </ul>
  );
}

function Gate({ tabId, until }: { tabId: number; until: number }): VNode | null {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.ceil((until - Date.now()) / 1000);
  if (seconds <= 0) return null;
  return (
    <div class="measure">
      <p>
        <strong>Gate.</strong> This tab had a BLOCK, so whatever you copy from it is screened first for another{' '}
        <span role="timer">
          {Math.floor(seconds / 60)} min {seconds % 60} s
        </span>
        .
      </p>
      <Action look="link" does={{ type: 'liftGate', tabId }}>
        Lift the gate
      </Action>
    </div>
  );
}

export function SiteChoice({ tabId, siteMode }: { tabId: number; siteMode: Protection['siteMode'] }): VNode {
  const [error, setError] = useState<string>();
  const choose = (as: string): void =>
    void askWorker({ type: 'setSiteMode', tabId, as: as as Protection['siteMode'] }).then(
      () => setError(undefined),
      ({ message }: Error) => setError(message),
    );
  return (
    <>
      <label class="row">
        On this site
        <select value={siteMode} onChange={(event) => choose(event.currentTarget.value)}>
          <option value="usual">Screen and protect</option>
          <option value="trusted">Trust: show the verdict only</option>
          <option value="paused">Pause: do not screen</option>
        </select>
      </label>
      <Fault message={error} />
    </>
  );
}
