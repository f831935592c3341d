import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Passage, Span } from '../schema/passage';
import type { Finding } from '../schema/report';
import { placeLabel } from '../text/labels';
import { groupFindings } from './finding-groups';
import { Words } from './words';
import { askWorker } from './worker-link';

export function Findings({ findings, tabId }: { findings: readonly Finding[]; tabId?: number }): VNode | null {
  if (findings.length === 0) return null;
  return (
    <ul class="cards" aria-label="Findings">
      {groupFindings(findings).map(({ lead, findings: members, pieces, decoded }) => (
        <li key={`${lead.frame}:${lead.passage}:${lead.span.start}`}>
          <p class="place">
            <Place place={lead} />
            {tabId !== undefined && (
              <ShowOnPage
                tabId={tabId}
                frame={lead.frame}
                passage={lead.passage}
                channel={lead.channel}
                span={lead.span}
              />
            )}
          </p>
          <blockquote dir="auto">
            {pieces.map(({ text, marked }) =>
              marked ? (
                <mark key={text}>
                  <Words text={text} />
                </mark>
              ) : (
                <Words key={text} text={text} />
              ),
            )}
          </blockquote>
          {decoded && (
            <p class="decoded">
              <strong>Decoded: </strong>
              <bdi>{decoded}</bdi>
            </p>
          )}
          <ul class="reasons">
            {[...new Map(members.map((finding) => [finding.rule, finding])).values()].map((finding) => (
              <li key={finding.rule} title={`${finding.rule}: ${finding.severity} severity, weight ${finding.weight}`}>
                {finding.description}
              </li>
            ))}
          </ul>
        </li>
      ))}
    </ul>
  );
}

export function Place({
  place,
}: {
  place: Parameters<typeof placeLabel>[0] & Pick<Passage, 'where'> & { quoted?: boolean };
}): VNode {
  const isInPage = !/^(?:copy|selection|pasted text)$/.test(place.where);
  return (
    <span>
      <strong>
        {placeLabel(place)}
        {place.quoted && ', quoted'}
      </strong>{' '}
      {isInPage && (
        <code>
          <Words text={place.where} />
        </code>
      )}
    </span>
  );
}

interface ShowOnPageProps extends Pick<Passage, 'channel'> {
  tabId: number;
  frame?: number;
  passage: number;
  span: Span;
}

export function ShowOnPage({ tabId, frame, passage, channel, span }: ShowOnPageProps): VNode | null {
  const [isGone, setGone] = useState(false);
  if (frame === undefined || channel === 'header' || channel === 'url') return null;
  if (isGone) return <span role="status">No longer on the page</span>;
  const show = async (): Promise<void> => {
    if (!(await askWorker({ type: 'reveal', tabId, frame, passage, span }))) return setGone(true);
    // The popup would cover what it points at.
    if (!location.search) close();
  };
  return (
    <button type="button" class="link" onClick={show}>
      Show on page
    </button>
  );
}
