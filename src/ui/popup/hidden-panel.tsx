import type { VNode } from 'preact';
import { counted } from '../../text/labels';
import { useWorker } from '../ask-worker';
import { Place, ShowOnPage } from '../findings';
import { Words } from '../words';

export function HiddenPanel({ tabId }: { tabId: number }): VNode {
  const { value, error } = useWorker({ type: 'hiddenText', tabId });
  const { items = [], total = 0 } = value ?? {};
  const summary =
    total === 0 ? 'No hidden prose was found here.' : `${counted(total, 'passage')}. Most hidden text is harmless.`;
  return (
    <>
      <h2>What an agent reads that you don't</h2>
      <p role="status" class="muted">
        {error ?? (value ? summary : 'Reading…')} {items.length < total && `The first ${items.length} are listed.`}
      </p>
      <ul class="cards" aria-label="Hidden text">
        {items.map((item) => (
          <li key={`${item.frame}:${item.id}:${item.decodedThrough}`}>
            <p class="place">
              <Place place={item} />
              <ShowOnPage
                tabId={tabId}
                frame={item.frame}
                passage={item.id}
                channel={item.channel}
                span={{ start: 0, end: item.text.length }}
              />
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
