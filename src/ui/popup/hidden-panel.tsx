import type { VNode } from 'preact';
import { counted } from '../../text/labels';
import { useWorker } from '../ask-worker';
import { Place, ShowOnPage } from '../findings';
import { Banner } from '../verdict';
import { Words } from '../words';

export function HiddenPanel({ tabId }: { tabId: number }): VNode {
  const { value, error } = useWorker({ type: 'hiddenText', tabId }, 'session');
  const { items = [], total = 0, missing = [] } = value ?? {};
  const none = missing.length > 0 ? 'None was found in what could be read.' : 'No hidden prose was found here.';
  const summary = total === 0 ? none : `${counted(total, 'passage')}. Most hidden text is harmless.`;
  return (
    <>
      <h2>What an agent reads that you don't</h2>
      {missing.length > 0 && (
        <Banner tone="DEGRADED" title="This list may be incomplete">
          {missing.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Banner>
      )}
      <p role="status" class="muted">
        {error ?? (value ? summary : 'Reading…')} {items.length < total && `The first ${items.length} are listed.`}
      </p>
      <ul class="cards" aria-label="Hidden text">
        {items.map((item) => (
          <li key={`${item.frame}:${item.id}:${item.decodedThrough}`}>
            <p class="place">
              <Place place={item} />
              <ShowOnPage tabId={tabId} place={{ ...item, passage: item.id }} words={item.text} />
            </p>
            <blockquote dir="auto">
              {item.isFinding && <span class="chip finding">Finding</span>}
              <Words text={item.text} />
            </blockquote>
          </li>
        ))}
      </ul>
    </>
  );
}
